; RUN: opt -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -S '-passes=instcombine<max-iterations=1;no-verify-fixpoint>' < %s | FileCheck %s

; instcombine folds an expression with llvm.amdgcn.mbcnt.lo to a wrong constant
; On 1 group of 64 threads with the inputs of main.hip, out0[0] is 0 (0x00), but should be 36 (0x24).

; CHECK-LABEL: define {{.*}}@k(
; CHECK-NOT: store i8 0, ptr addrspace(1) %{{[^ ,]+}}

define amdgpu_kernel void @k(ptr addrspace(1) %out0) {
entry:
  %i2 = call i32 @llvm.amdgcn.workitem.id.x()
  %i3 = call i32 @llvm.amdgcn.mbcnt.lo(i32 0, i32 612936228)
  %conv = trunc i32 %i3 to i8
  %idxprom = zext i32 %i2 to i64
  %arrayidx = getelementptr i8, ptr addrspace(1) %out0, i64 %idxprom
  store i8 %conv, ptr addrspace(1) %arrayidx, align 1
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

declare i32 @llvm.amdgcn.mbcnt.lo(i32, i32)
