@lds = internal addrspace(3) global [64 x double] undef

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr double, ptr addrspace(3) @lds, i32 %lane
  %flat = addrspacecast ptr addrspace(3) %p to ptr
  store double 1.0, ptr %flat
  %r = load double, ptr %flat
  %q = getelementptr double, ptr addrspace(1) %out, i32 %lane
  store double %r, ptr addrspace(1) %q
  ret void
}
