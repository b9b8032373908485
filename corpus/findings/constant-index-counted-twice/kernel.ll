define amdgpu_kernel void @k(ptr addrspace(1) %out, <4 x i32> %x) {
  %array = alloca [4 x <4 x i32>], addrspace(5)
  %shifted = call <4 x i32> @llvm.fshr.v4i32(<4 x i32> %x, <4 x i32> <i32 65536, i32 65536, i32 65536, i32 65536>, <4 x i32> <i32 9, i32 1, i32 4, i32 0>)
  %last = extractelement <4 x i32> %shifted, i32 3
  %index = and i32 %last, 3
  %p = getelementptr <4 x i32>, ptr addrspace(5) %array, i32 %index
  store <4 x i32> zeroinitializer, ptr addrspace(5) %p
  %r = load <4 x i32>, ptr addrspace(5) %p
  store <4 x i32> %r, ptr addrspace(1) %out
  ret void
}
