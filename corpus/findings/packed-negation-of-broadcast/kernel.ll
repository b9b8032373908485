define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr <2 x half>, ptr addrspace(1) %out, i32 %lane
  %x = load <2 x half>, ptr addrspace(1) %p
  %q = getelementptr half, ptr addrspace(1) %in, i32 %lane
  %y = load half, ptr addrspace(1) %q
  %negated = fsub half -0.0, %y
  %low = insertelement <2 x half> poison, half %negated, i32 0
  %both = shufflevector <2 x half> %low, <2 x half> poison, <2 x i32> zeroinitializer
  %r = fsub <2 x half> %x, %both
  store <2 x half> %r, ptr addrspace(1) %p
  ret void
}
