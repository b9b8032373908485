define amdgpu_kernel void @k(ptr addrspace(1) %out, float %x) {
  %r = call float @llvm.nearbyint.f32(float %x)
  store float %r, ptr addrspace(1) %out
  ret void
}
