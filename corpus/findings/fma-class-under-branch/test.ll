; RUN: opt -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -S '-passes=instcombine<max-iterations=1;no-verify-fixpoint>' < %s | FileCheck %s

; instcombine folds an expression to a wrong constant
; On 1 group of 64 threads with the inputs of main.hip, out0[0] is (_Float16)0.0f (0x0000), but should be any NaN.

; CHECK-NOT: store half 0.000000e+00, ptr addrspace(1) %{{[^ ,]+}}
; CHECK-LABEL: define {{.*}}@k(
; CHECK-NOT: store half 0.000000e+00, ptr addrspace(1) %{{[^ ,]+}}

define amdgpu_kernel void @k(ptr addrspace(1) %out0, ptr addrspace(1) %buf1) {
entry:
  %i4 = call i32 @llvm.amdgcn.workitem.id.x()
  %i5 = load half, ptr addrspace(1) %buf1, align 2
  %i6 = call half @llvm.fma.f16(half %i5, half %i5, half 0xHFC00)
  %cmp = fcmp ole half %i6, 0.000000e+00
  br i1 %cmp, label %cond.true, label %cond.end

cond.true:
  br label %cond.end

cond.end:
  %cond = phi half [ %i6, %cond.true ], [ 0.000000e+00, %entry ]
  %mul = fmul half %cond, 0.000000e+00
  %idxprom = zext i32 %i4 to i64
  %arrayidx6 = getelementptr half, ptr addrspace(1) %out0, i64 %idxprom
  store half %mul, ptr addrspace(1) %arrayidx6, align 2
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

declare half @llvm.fma.f16(half, half, half)
