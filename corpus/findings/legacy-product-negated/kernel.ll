define amdgpu_kernel void @k(ptr addrspace(1) %out, float %x) {
  %product = call float @llvm.amdgcn.fmul.legacy(float %x, float 0.0)
  %r = fneg float %product
  store float %r, ptr addrspace(1) %out
  ret void
}
