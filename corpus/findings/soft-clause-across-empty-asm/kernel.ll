define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %a, i32 %t
  %q = getelementptr i32, ptr addrspace(1) %b, i32 %t
  %x = load i32, ptr addrspace(1) %p
  call void asm sideeffect "", "~{memory}"()
  %y = load i32, ptr addrspace(1) %q
  %sum = add i32 %x, %y
  %old = atomicrmw add ptr addrspace(1) %out, i32 %sum monotonic
  ret void
}
