define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %x = load <8 x i32>, ptr addrspace(1) %in
  %narrow = trunc <8 x i32> %x to <8 x i24>
  %three = shufflevector <8 x i24> %narrow, <8 x i24> poison, <3 x i32> <i32 4, i32 3, i32 6>
  %r = zext <3 x i24> %three to <3 x i32>
  store <3 x i32> %r, ptr addrspace(1) %out
  ret void
}
