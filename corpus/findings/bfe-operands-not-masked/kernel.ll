define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %x) {
  %r = call i32 @llvm.amdgcn.sbfe.i32(i32 %x, i32 -17, i32 8)
  store i32 %r, ptr addrspace(1) %out
  ret void
}
