; Floating-point intrinsics. Every lane computes the same, and `%x` is 100.

define internal void @put(ptr addrspace(1) %out, i32 %index, float %value) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %is_mine = icmp eq i32 %t, %index
  br i1 %is_mine, label %store, label %end
store:
  %at = getelementptr float, ptr addrspace(1) %out, i32 %index
  store float %value, ptr addrspace(1) %at
  br label %end
end:
  ret void
}

define amdgpu_kernel void @shader(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %word = load i32, ptr addrspace(1) %in
  %x = uitofp i32 %word to float
  %zero = fsub float %x, %x
  %infinity = fdiv float %x, %zero
  %face = call float @llvm.amdgcn.cubeid(float %x, float -200.0, float 3.0)
  call void @put(ptr addrspace(1) %out, i32 0, float %face)
  %s = call float @llvm.amdgcn.cubesc(float %x, float -200.0, float 3.0)
  call void @put(ptr addrspace(1) %out, i32 1, float %s)
  %t = call float @llvm.amdgcn.cubetc(float %x, float -200.0, float 3.0)
  call void @put(ptr addrspace(1) %out, i32 2, float %t)
  %axis = call float @llvm.amdgcn.cubema(float %x, float -200.0, float 3.0)
  call void @put(ptr addrspace(1) %out, i32 3, float %axis)
  %legacy = call float @llvm.amdgcn.fmul.legacy(float %zero, float %infinity)
  call void @put(ptr addrspace(1) %out, i32 4, float %legacy)
  %mad = call float @llvm.amdgcn.fmad.ftz(float %x, float 3.0, float 1.0)
  call void @put(ptr addrspace(1) %out, i32 5, float %mad)
  %fixed = call float @llvm.amdgcn.div.fixup(float 25.0, float -4.0, float %x)
  call void @put(ptr addrspace(1) %out, i32 6, float %fixed)
  %fused = call float @llvm.amdgcn.div.fmas(float %x, float 2.0, float 5.0, i1 false)
  call void @put(ptr addrspace(1) %out, i32 7, float %fused)
  %pair = call <2 x i16> @llvm.amdgcn.cvt.pknorm.i16(float %zero, float -0.25)
  %packed = bitcast <2 x i16> %pair to float
  call void @put(ptr addrspace(1) %out, i32 8, float %packed)
  ret void
}

define amdgpu_kernel void @constrained(ptr addrspace(1) %in, ptr addrspace(1) %out) strictfp {
  %word = load i32, ptr addrspace(1) %in
  %x = bitcast i32 %word to float
  %sum = call float @llvm.experimental.constrained.fadd(float %x, float %x, metadata !"round.tonearest", metadata !"fpexcept.strict") strictfp
  call void @put(ptr addrspace(1) %out, i32 0, float %sum) strictfp
  ret void
}

define amdgpu_kernel void @approximate(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %word = load i32, ptr addrspace(1) %in
  %x = uitofp i32 %word to float
  %reciprocal = call float @llvm.amdgcn.rcp(float %x)
  call void @put(ptr addrspace(1) %out, i32 0, float %reciprocal)
  %root = call float @llvm.amdgcn.rsq(float %x)
  %negated = fneg float %root
  call void @put(ptr addrspace(1) %out, i32 1, float %negated)
  %logarithm = call float @llvm.log2(float %x)
  call void @put(ptr addrspace(1) %out, i32 2, float %logarithm)
  %quotient = fdiv float 7.0, %x, !fpmath !{float 2.5}
  call void @put(ptr addrspace(1) %out, i32 3, float %quotient)
  %sum = fadd float %reciprocal, 1.0
  call void @put(ptr addrspace(1) %out, i32 4, float %sum)
  ret void
}
