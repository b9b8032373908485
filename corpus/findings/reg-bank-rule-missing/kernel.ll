define amdgpu_kernel void @k(ptr %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr [256 x i8], ptr %out, i32 %lane
  %old = atomicrmw xchg ptr %p, i8 0 acq_rel, align 1
  ret void
}
