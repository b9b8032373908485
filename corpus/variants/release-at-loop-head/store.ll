define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  store atomic i64 -16, ptr addrspace(1) %out syncscope("agent") release, align 8
  %next = add i32 %trip, 1
  %again = icmp ult i32 %trip, %lane
  br i1 %again, label %loop, label %end
end:
  ret void
}
