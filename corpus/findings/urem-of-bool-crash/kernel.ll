define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %x) {
entry:
  %is.small = icmp ult i32 %x, 3
  %r = urem i1 %is.small, true
  br i1 %r, label %then, label %end
then:
  store i32 1, ptr addrspace(1) %out
  br label %end
end:
  store volatile i32 2, ptr addrspace(1) %out
  ret void
}
