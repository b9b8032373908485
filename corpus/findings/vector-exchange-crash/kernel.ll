define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %old = atomicrmw fadd ptr addrspace(1) %out, <2 x half> <half 0xH7E00, half 0xH7E00> seq_cst
  store volatile i32 1, ptr addrspace(1) %out
  ret void
}
