; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 < %s | FileCheck %s

; si-fold-operands makes v_fma_mixlo_f16 give a wrong high half
; On 1 group of 64 threads with the inputs of main.hip, buf0[1] is (_Float16)2.53125f (0x4110), but should be (_Float16)0.0f (0x0000).

; CHECK-LABEL: {{^}}k:
; CHECK-NOT: v_fma_mixlo_f16 v{{[0-9]+}}, s{{[0-9]+}}, v{{[0-9]+}}, v{{[0-9]+}} clamp{{$}}

define amdgpu_kernel void @k(ptr addrspace(1) %buf0, ptr addrspace(1) readonly %buf1, ptr addrspace(1) readonly %buf2) {
entry:
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %idxprom = zext i32 %i0 to i64
  %arrayidx = getelementptr [4 x i8], ptr addrspace(1) %buf2, i64 %idxprom
  %i1 = load i32, ptr addrspace(1) %arrayidx, align 4
  %idxprom4 = zext i32 %i1 to i64
  %arrayidx5 = getelementptr [2 x i8], ptr addrspace(1) %buf0, i64 %idxprom4
  %i2 = load float, ptr addrspace(1) %buf1, align 4
  %i3 = call float @llvm.fma.f32(float 1.500000e+01, float 9.000000e+00, float %i2)
  %conv = fptrunc float %i3 to half
  %i4 = call half @llvm.maxnum.f16(half %conv, half 0.000000e+00)
  %i5 = call half @llvm.minnum.f16(half %i4, half 1.000000e+00)
  %i6 = atomicrmw xchg ptr addrspace(1) %arrayidx5, half %i5 syncscope("agent") monotonic, align 2
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

declare float @llvm.fma.f32(float, float, float)

declare half @llvm.maxnum.f16(half, half)

declare half @llvm.minnum.f16(half, half)
