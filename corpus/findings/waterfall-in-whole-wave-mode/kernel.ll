define amdgpu_kernel void @k(<4 x i32> %even, <4 x i32> %odd, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %is.odd = trunc i32 %lane to i1
  %buffer = select i1 %is.odd, <4 x i32> %odd, <4 x i32> %even
  %x = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %buffer, i32 0, i32 0, i32 0)
  %r = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %x)
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %r, ptr addrspace(1) %p
  ret void
}
