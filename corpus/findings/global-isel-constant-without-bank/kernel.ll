define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i64, ptr addrspace(1) %out, i32 %lane
  %x = load i64, ptr addrspace(1) %p
  %low = trunc i64 %x to i32
  %wide = sext i32 %low to i64
  %a = bitcast i64 %wide to <2 x i32>
  %b = bitcast i64 %wide to <2 x i32>
  %zero = xor <2 x i32> %a, %b
  %first = extractelement <2 x i32> %zero, i32 0
  %r = sext i32 %first to i64
  store i64 %r, ptr addrspace(1) %p
  ret void
}
