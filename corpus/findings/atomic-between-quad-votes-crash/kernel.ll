define amdgpu_kernel void @k(ptr addrspace(8) %out, ptr addrspace(8) %counter) {
entry:
  %before = call i1 @llvm.amdgcn.wqm.vote(i1 true)
  %old = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.add.i32(i32 0, ptr addrspace(8) %counter, i32 0, i32 0, i32 0)
  %after = call i1 @llvm.amdgcn.wqm.vote(i1 true)
  %both = and i1 %before, %after
  br i1 %both, label %then, label %end
then:
  call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float 1.0, ptr addrspace(8) %out, i32 0, i32 0, i32 0)
  ret void
end:
  ret void
}
