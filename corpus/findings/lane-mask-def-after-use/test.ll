; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 -verify-machineinstrs < %s | FileCheck %s

; This used to fail with: Bad machine code: Virtual register defs don't dominate all uses.

; CHECK-LABEL: {{^}}k:

define amdgpu_kernel void @k(ptr addrspace(1) %out0, ptr addrspace(1) readonly %buf1) {
entry:
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %i2 = load i32, ptr addrspace(1) %buf1, align 4
  %tobool.not = icmp eq i32 %i2, 0
  %tobool5 = icmp ne i32 %i0, 0
  br label %for.cond

for.cond:
  %v2.0.off0 = phi i1 [ false, %entry ], [ %spec.select, %for.cond ]
  %i3 = call i32 @llvm.amdgcn.readfirstlane.i32(i32 0)
  %cmp.not = icmp eq i32 %i3, 0
  %spec.select = select i1 %tobool.not, i1 %tobool5, i1 %v2.0.off0
  br i1 %cmp.not, label %cleanup9, label %for.cond

cleanup9:
  %conv = zext i1 %spec.select to i32
  %idxprom = zext i32 %i0 to i64
  %arrayidx11 = getelementptr [4 x i8], ptr addrspace(1) %out0, i64 %idxprom
  store i32 %conv, ptr addrspace(1) %arrayidx11, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
