; Whole-wave mode, and operations on quads.

; Only odd lanes are active. Each adds what the two lanes below it in its row have.
define amdgpu_kernel void @whole_wave(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %t to i1
  br i1 %odd, label %scan, label %end
scan:
  %all = call i32 @llvm.amdgcn.set.inactive(i32 %t, i32 1000)
  %below = call i32 @llvm.amdgcn.update.dpp(i32 0, i32 %all, i32 273, i32 15, i32 15, i1 false)
  %two = add i32 %all, %below
  %sum = call i32 @llvm.amdgcn.update.dpp(i32 0, i32 %two, i32 273, i32 15, i32 15, i1 false)
  %r = call i32 @llvm.amdgcn.strict.wwm(i32 %sum)
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %r, ptr addrspace(1) %mine
  br label %end
end:
  ret void
}

define amdgpu_kernel void @quads(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_nine = icmp eq i32 %t, 9
  %vote = call i1 @llvm.amdgcn.wqm.vote(i1 %is_nine)
  %hundred = load i32, ptr addrspace(1) %in
  %whole = call i32 @llvm.amdgcn.s.wqm(i32 %hundred)
  %mask = call i32 @llvm.amdgcn.s.quadmask(i32 %hundred)
  %chosen = select i1 %vote, i32 %whole, i32 %mask
  %r = call i32 @llvm.amdgcn.wqm(i32 %chosen)
  %mine = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %r, ptr addrspace(1) %mine
  ret void
}
