; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O0 < %s | FileCheck %s

; amdgpu-isel miscompiles `urem`: v_sub_u32 gives the wrong result
; On 1 group of 64 threads with the inputs of main.hip, out0[0] is 16777215 (0x00ffffff), but should be 14 (0x0000000e).

; CHECK-LABEL: {{^}}k:
; CHECK-NOT: v_rcp_f32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mul_f32_e{{32|64}} v{{[0-9]+}}, v{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_trunc_f32_e{{32|64}} v{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_mad_f32 v{{[0-9]+}}, -v{{[0-9]+}}, s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_cmp_ge_f32_e{{32|64}} s[{{[0-9:]+}}], |v{{[0-9]+}}|, s{{[0-9]+}}{{[[:space:]]+}}s_mov_b32 s{{[0-9]+}}, 0{{[[:space:]]+}}s_mov_b32 s{{[0-9]+}}, 1{{[[:space:]]+}}s_and_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}], exec{{[[:space:]]+}}s_cselect_b32 s{{[0-9]+}}, s{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_cvt_u32_f32_e{{32|64}} v{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_add_u32_e{{32|64}} v{{[0-9]+}}, v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}s_mov_b32 s{{[0-9]+}}, 15{{[[:space:]]+}}v_mul_lo_u32 v{{[0-9]+}}, v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_sub_u32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_and_b32_e{{32|64}} v{{[0-9]+}}, v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, 0{{[[:space:]]+}}s_mov_b32 s{{[0-9]+}}, 0x3ff{{[[:space:]]+}}v_and_b32_e{{32|64}} v{{[0-9]+}}, v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}s_mov_b32 s{{[0-9]+}}, 2{{[[:space:]]+}}v_lshlrev_b64 v[{{[0-9:]+}}], s{{[0-9]+}}, v[{{[0-9:]+}}]{{[[:space:]]+}}s_mov_b32 s{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}s_mov_b32 s{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_add_co_u32_e{{32|64}} v{{[0-9]+}}, s[{{[0-9:]+}}], s{{[0-9]+}}, v{{[0-9]+}}{{$}}

define amdgpu_kernel void @k(ptr addrspace(1) %out0.coerce, ptr addrspace(1) %buf1.coerce) {
entry:
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %i2 = load i32, ptr addrspace(1) %buf1.coerce, align 4
  %elt.min = call i32 @llvm.umin.i32(i32 %i2, i32 16777215)
  %rem = urem i32 %elt.min, 15
  %idxprom = zext i32 %i0 to i64
  %arrayidx3 = getelementptr i32, ptr addrspace(1) %out0.coerce, i64 %idxprom
  store i32 %rem, ptr addrspace(1) %arrayidx3, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

declare i32 @llvm.umin.i32(i32, i32)
