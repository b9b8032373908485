; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 < %s | FileCheck %s

; The back end makes v_med3_f16 give a wrong high half
; On 1 group of 64 threads with the inputs of main.hip, a 1-byte access out of bounds, at global address 0x7006ffffff02.

; CHECK-LABEL: {{^}}k:
; CHECK-NOT: v_med3_f16 v{{[0-9]+}}, v{{[0-9]+}}, 0, 0{{$}}

define amdgpu_kernel void @k(ptr addrspace(1) readonly %buf0, ptr addrspace(1) readonly %buf1, ptr addrspace(1) %buf2, ptr addrspace(1) %buf3, ptr addrspace(1) readonly %buf4) {
entry:
  store atomic i16 0, ptr addrspace(1) %buf2 syncscope("agent") monotonic, align 2
  %i2 = load i32, ptr addrspace(1) %buf4, align 4
  %idxprom = zext i32 %i2 to i64
  %arrayidx9 = getelementptr [4 x i8], ptr addrspace(1) %buf0, i64 %idxprom
  %i3 = load float, ptr addrspace(1) %arrayidx9, align 4
  %i4 = call float @llvm.fma.f32(float 0.0, float 0.0, float %i3)
  %conv10 = fptrunc float %i4 to half
  %i5 = call half @llvm.maxnum.f16(half %conv10, half 0.000000e+00)
  %i6 = call half @llvm.minnum.f16(half %i5, half 0.000000e+00)
  %i7 = atomicrmw xchg ptr addrspace(1) %buf3, half %i6 syncscope("agent") monotonic, align 2
  ret void
}

declare float @llvm.fma.f32(float, float, float)

declare half @llvm.maxnum.f16(half, half)

declare half @llvm.minnum.f16(half, half)
