define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %x) {
  %array = alloca [4 x <2 x i32>], addrspace(5)
  %index = and i32 %x, 3
  %p = getelementptr <2 x i32>, ptr addrspace(5) %array, i32 %index
  store <2 x i32> <i32 5, i32 6>, ptr addrspace(5) %p
  %r = load <2 x i32>, ptr addrspace(5) %p
  store <2 x i32> %r, ptr addrspace(1) %out
  ret void
}
