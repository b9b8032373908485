; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 < %s | FileCheck %s

; amdgpu-isel selects v_med3_f16, which gives the wrong result for a NaN operand
; On 1 group of 64 threads with the inputs of main.hip, out0[0] is (_Float16)-1.0f (0xbc00), but should be (_Float16)-0.019119263f (0xa4e5).

; CHECK-LABEL: {{^}}k:
; CHECK-NOT: v_med3_f16 v{{[0-9]+}}, v{{[0-9]+}}, s{{[0-9]+}}, -1.0{{$}}

define amdgpu_kernel void @k(ptr addrspace(1) %out0, ptr addrspace(1) readonly %buf1) {
entry:
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %i1 = load half, ptr addrspace(1) %buf1, align 2
  %i2 = call half @llvm.minnum.f16(half %i1, half 0xH24E5)
  %i3 = call half @llvm.maxnum.f16(half %i1, half 0xH24E5)
  %i4 = call half @llvm.minnum.f16(half %i3, half 1.000000e+00)
  %i5 = call half @llvm.maxnum.f16(half %i2, half %i4)
  %fneg = fneg half %i5
  %idxprom = zext i32 %i0 to i64
  %arrayidx4 = getelementptr [2 x i8], ptr addrspace(1) %out0, i64 %idxprom
  store half %fneg, ptr addrspace(1) %arrayidx4, align 2
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

declare half @llvm.minnum.f16(half, half)

declare half @llvm.maxnum.f16(half, half)
