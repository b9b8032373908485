define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %is.odd = trunc i32 %lane to i1
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  %flag = zext i1 %is.odd to i32
  store volatile i32 %flag, ptr addrspace(1) %p
  %is.low = icmp ult i32 %lane, 33
  br i1 %is.low, label %vote, label %end
vote:
  %any = call i1 @llvm.amdgcn.wqm.vote(i1 %is.odd)
  %r = select i1 %any, i32 7, i32 9
  store volatile i32 %r, ptr addrspace(1) %p
  br label %end
end:
  ret void
}
