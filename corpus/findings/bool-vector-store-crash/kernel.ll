define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %x) {
  %bit = and i32 %x, 1
  %wide = insertelement <8 x i32> zeroinitializer, i32 %bit, i32 0
  %r = trunc <8 x i32> %wide to <8 x i1>
  store <8 x i1> %r, ptr addrspace(1) %out
  ret void
}
