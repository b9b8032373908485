; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 -verify-machineinstrs < %s | FileCheck %s

; This used to fail with: Bad machine code: Using an undefined physical register: $scc

; CHECK-LABEL: {{^}}k:
; END.

define amdgpu_kernel void @k(ptr addrspace(1) %out0, ptr addrspace(1) readonly %buf1) {
entry:
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %i1 = load i32, ptr addrspace(1) %buf1, align 4
  %tobool = icmp ne i32 %i1, 0
  %i2 = call i64 @llvm.amdgcn.wave.reduce.xor.i64(i64 0, i32 1)
  %cond = select i1 %tobool, i64 %i2, i64 5
  %idxprom = zext i32 %i0 to i64
  %arrayidx4 = getelementptr [8 x i8], ptr addrspace(1) %out0, i64 %idxprom
  store i64 %cond, ptr addrspace(1) %arrayidx4, align 8
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

declare i64 @llvm.amdgcn.wave.reduce.xor.i64(i64, i32 immarg)
