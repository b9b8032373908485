define amdgpu_kernel void @k(ptr addrspace(1) %out, double %x) {
  %r = fptoui double %x to i1
  %byte = zext i1 %r to i8
  store i8 %byte, ptr addrspace(1) %out
  ret void
}
