define amdgpu_kernel void @k(ptr addrspace(1) %out, i64 %x) {
  %narrow = trunc i64 %x to i48
  %r = sext i48 %narrow to i64
  store i64 %r, ptr addrspace(1) %out
  ret void
}
