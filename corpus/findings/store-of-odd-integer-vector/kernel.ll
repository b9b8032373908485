define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %wide = shufflevector <4 x i64> <i64 1234, i64 1234, i64 1234, i64 1234>, <4 x i64> poison, <2 x i32> zeroinitializer
  %r = trunc <2 x i64> %wide to <2 x i48>
  store <2 x i48> %r, ptr addrspace(1) %out
  ret void
}
