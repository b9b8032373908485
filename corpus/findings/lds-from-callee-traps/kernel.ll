@lds = addrspace(3) global i32 poison

define void @f() {
  store i32 7, ptr addrspace(3) @lds
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  call void @f() noinline
  %r = load i32, ptr addrspace(3) @lds
  store i32 %r, ptr addrspace(1) %out
  ret void
}
