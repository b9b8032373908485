define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr float, ptr addrspace(1) %out, i32 %lane
  %x = load float, ptr addrspace(1) %p
  %is.small = fcmp olt float %x, 2.0
  br i1 %is.small, label %end, label %outer
outer:
  %below = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  br label %inner
inner:
  call void @llvm.amdgcn.kill(i1 false)
  %again = icmp ult i32 0, %below
  br i1 %again, label %inner, label %latch
latch:
  br label %outer
end:
  store float 9.0, ptr addrspace(1) %p
  ret void
}
