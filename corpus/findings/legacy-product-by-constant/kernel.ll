define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr float, ptr addrspace(1) %out, i32 %lane
  %x = load float, ptr addrspace(1) %p
  %r = call float @llvm.amdgcn.fmul.legacy(float %x, float 2.0)
  store float %r, ptr addrspace(1) %p
  ret void
}
