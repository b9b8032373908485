define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %x, i32 %to, i32 %from) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %wide = sext i32 %lane to i64
  %p = getelementptr <4 x i32>, ptr addrspace(1) %in, i64 %wide
  %q = getelementptr i32, ptr addrspace(1) %out, i64 %wide
  %old = load <4 x i32>, ptr addrspace(1) %p
  %new = insertelement <4 x i32> %old, i32 %x, i32 %to
  %r = extractelement <4 x i32> %new, i32 %from
  %flat = addrspacecast ptr addrspace(1) %q to ptr
  store i32 %r, ptr %flat
  store i32 %x, ptr addrspace(1) %p
  ret void
}
