; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 < %s | FileCheck %s

; This used to fail with: Illegal instruction detected: Operand has incorrect register class in S_NOT_B64

; CHECK-LABEL: {{^}}k:

define amdgpu_kernel void @k(ptr addrspace(1) readonly %buf0, ptr addrspace(1) %out1, ptr addrspace(1) readonly %buf2, ptr addrspace(1) readonly %buf3, ptr addrspace(1) readonly %images) {
entry:
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %i1 = load i16, ptr addrspace(1) %buf3, align 2
  %conv = sext i16 %i1 to i64
  %i3 = load <8 x i32>, ptr addrspace(1) %images, align 32
  %call = call i32 @llvm.amdgcn.image.atomic.or.2d.i32.i32(i32 0, i32 %i0, i32 0, <8 x i32> %i3, i32 0, i32 0)
  %i4 = load i64, ptr addrspace(1) %buf0, align 8
  %elt.max = call i64 @llvm.smax.i64(i64 %i4, i64 0)
  %i5 = xor i64 %conv, %elt.max
  %xor = xor i64 %i5, -1
  %idxprom = zext i32 %i0 to i64
  %arrayidx9 = getelementptr [8 x i8], ptr addrspace(1) %out1, i64 %idxprom
  store i64 %xor, ptr addrspace(1) %arrayidx9, align 8
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

declare i32 @llvm.amdgcn.image.atomic.or.2d.i32.i32(i32, i32, i32, <8 x i32>, i32 immarg, i32 immarg)

declare i64 @llvm.smax.i64(i64, i64)
