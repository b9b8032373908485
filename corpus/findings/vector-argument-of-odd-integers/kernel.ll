define <2 x i64> @widen(<2 x i48> %x) {
  %r = sext <2 x i48> %x to <2 x i64>
  ret <2 x i64> %r
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %x = load <2 x i48>, ptr addrspace(1) %in
  %r = call <2 x i64> @widen(<2 x i48> %x) noinline
  store <2 x i64> %r, ptr addrspace(1) %out
  ret void
}
