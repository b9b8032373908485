; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 < %s | FileCheck %s

; amdgpu-isel selects v_cmp_neq_f32, which gives the wrong result for a NaN operand
; On the grid and arguments of launch.json, out0[0] is 4294967295 (0xffffffff), but should be 0 (0x00000000).

; CHECK-LABEL: {{^}}k:
; CHECK-NOT: v_cmp_neq_f32_e{{32|64}} s[{{[0-9:]+}}], s{{[0-9]+}}, v{{[0-9]+}}{{$}}
; END.

define amdgpu_kernel void @k(ptr addrspace(1) %out0, ptr addrspace(1) readonly %buf1) {
entry:
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %idxprom = zext i32 %i0 to i64
  %i1 = load float, ptr addrspace(1) %buf1, align 4
  %cmp = fcmp one float %i1, 0x7FF0000000000000
  %i2 = call i64 @llvm.amdgcn.ballot.i64(i1 %cmp)
  %arrayidx4 = getelementptr [8 x i8], ptr addrspace(1) %out0, i64 %idxprom
  store i64 %i2, ptr addrspace(1) %arrayidx4, align 8
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

declare i64 @llvm.amdgcn.ballot.i64(i1)
