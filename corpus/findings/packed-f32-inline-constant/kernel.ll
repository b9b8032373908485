define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr <2 x float>, ptr addrspace(1) %out, i32 %lane
  %x = load <2 x float>, ptr addrspace(1) %p
  %r = fadd <2 x float> %x, <float 1.0, float 1.0>
  store <2 x float> %r, ptr addrspace(1) %p
  ret void
}
