define amdgpu_kernel void @k(ptr addrspace(4) %table, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(4) %table, i32 %lane
  %a = load volatile i32, ptr addrspace(4) %p
  %b = load volatile i32, ptr addrspace(1) %in
  %q = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %b, ptr addrspace(1) %q
  ret void
}
