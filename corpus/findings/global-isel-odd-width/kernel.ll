define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %x = load <2 x i64>, ptr addrspace(1) %in
  %narrow = trunc <2 x i64> %x to <2 x i48>
  %rest = urem <2 x i48> %narrow, <i48 48, i48 48>
  %r = sext <2 x i48> %rest to <2 x i64>
  store <2 x i64> %r, ptr addrspace(1) %out
  ret void
}
