; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 < %s | FileCheck %s

; amdgpu-isel selects v_fma_mixlo_f16, which gives a zero of the wrong sign
; On 1 group of 64 threads with the inputs of main.hip, out0[0] is (_Float16)0.0f (0x0000), but should be (_Float16)-0.0f (0x8000).

; CHECK-LABEL: {{^}}k:
; CHECK-NOT: v_fma_mixlo_f16 v{{[0-9]+}}, s{{[0-9]+}}, 0, 0{{$}}

define amdgpu_kernel void @k(ptr addrspace(1) %out0, ptr addrspace(1) readonly %buf1) {
entry:
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %i1 = load float, ptr addrspace(1) %buf1, align 4
  %mul = fmul float %i1, 0.000000e+00
  %conv = fptrunc float %mul to half
  %idxprom = zext i32 %i0 to i64
  %arrayidx3 = getelementptr [2 x i8], ptr addrspace(1) %out0, i64 %idxprom
  store half %conv, ptr addrspace(1) %arrayidx3, align 2
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
