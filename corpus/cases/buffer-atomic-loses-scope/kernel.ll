; At system scope the buffer_atomic_add needs sc1, which the same atomic on a global pointer gets.
target triple = "amdgcn-amd-amdhsa"
declare i32 @llvm.amdgcn.workitem.id.x()
define amdgpu_kernel void @k(ptr addrspace(1) %cells, ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  ; The base, no stride, 256 bytes, and a 32-bit data format.
  %base = ptrtoint ptr addrspace(1) %cells to i128
  %bits = or i128 %base, 10384593717074377623543862303653888
  %resource = inttoptr i128 %bits to ptr addrspace(8)
  %buffer = addrspacecast ptr addrspace(8) %resource to ptr addrspace(7)
  %cell = getelementptr i32, ptr addrspace(7) %buffer, i32 %t
  %old = atomicrmw add ptr addrspace(7) %cell, i32 1 monotonic
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %old, ptr addrspace(1) %to
  ret void
}
