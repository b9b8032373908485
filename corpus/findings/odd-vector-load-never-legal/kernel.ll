define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %x = load <2 x i24>, ptr addrspace(1) %in
  %r = zext <2 x i24> %x to <2 x i32>
  store <2 x i32> %r, ptr addrspace(1) %out
  ret void
}
