; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 -verify-machineinstrs < %s | FileCheck %s

; This used to fail with: Bad machine code: VOP3 instruction uses literal

; CHECK-LABEL: {{^}}k:
; END.

define amdgpu_kernel void @k(ptr addrspace(1) %out0, ptr addrspace(1) readonly %buf1) {
entry:
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %idxprom = zext i32 %i0 to i64
  %arrayidx = getelementptr [8 x i8], ptr addrspace(1) %buf1, i64 %idxprom
  %i1 = load double, ptr addrspace(1) %arrayidx, align 8
  %i2 = call double @llvm.fma.f64(double %i1, double -0.000000e+00, double 1.900000e+01)
  %arrayidx4 = getelementptr [8 x i8], ptr addrspace(1) %out0, i64 %idxprom
  store double %i2, ptr addrspace(1) %arrayidx4, align 8
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

declare double @llvm.fma.f64(double, double, double)
