; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 < %s | FileCheck %s

; amdgpu-isel selects v_max_f32, which gives a zero of the wrong sign
; On 1 group of 64 threads with the inputs of main.hip, out0[0] is 0.0f (0x00000000), but should be -0.0f (0x80000000).

; CHECK-LABEL: {{^}}k:
; CHECK-NOT: v_max_f32_e{{32|64}} v{{[0-9]+}}, 0x80000000, v{{[0-9]+}}{{$}}

define amdgpu_kernel void @k(ptr addrspace(1) %out0) {
entry:
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %conv = uitofp i32 %i0 to float
  %cmp = fcmp ogt float %conv, -0.000000e+00
  %cond = select i1 %cmp, float %conv, float -0.000000e+00
  %idxprom = zext i32 %i0 to i64
  %arrayidx = getelementptr [4 x i8], ptr addrspace(1) %out0, i64 %idxprom
  store float %cond, ptr addrspace(1) %arrayidx, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
