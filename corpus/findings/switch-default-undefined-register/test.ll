; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 < %s | FileCheck %s

; An undefined value must not decide an address.
; In the failing output, bits 0xfffedff800000000 depend on undefined contents at `global_store_dwordx2 v[0:1], v[2:3], off`, in wave 0 of group 0.

; CHECK-LABEL: {{^}}k:
; CHECK-NOT: v_and_b32_e{{32|64}} v{{[0-9]+}}, 0x3ff, v{{[0-9]+}}{{[[:space:]]+}}v_cmp_lt_i32_e{{32|64}} vcc, 1, v{{[0-9]+}}{{[[:space:]]+}}s_mov_b64 s[{{[0-9:]+}}], 0{{[[:space:]]+}}s_mov_b64 s[{{[0-9:]+}}], 0{{[[:space:]]+}}s_and_saveexec_b64 s[{{[0-9:]+}}], vcc{{[[:space:]]+}}s_xor_b64 s[{{[0-9:]+}}], exec, s[{{[0-9:]+}}]{{[[:space:]]+}}s_cbranch_execz .LBB{{[0-9_]+}}{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}v_cmp_eq_u32_e{{32|64}} vcc, 2, v{{[0-9]+}}{{[[:space:]]+}}s_mov_b64 s[{{[0-9:]+}}], -1{{[[:space:]]+}}s_and_saveexec_b64 s[{{[0-9:]+}}], vcc{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}s_mov_b64 s[{{[0-9:]+}}], exec{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, 0{{[[:space:]]+}}s_xor_b64 s[{{[0-9:]+}}], exec, -1{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}s_or_b64 exec, exec, s[{{[0-9:]+}}]{{[[:space:]]+}}s_and_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}], exec{{[[:space:]]+}}s_and_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}], exec{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}s_andn2_saveexec_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}]{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}v_cmp_ne_u32_e{{32|64}} vcc, 0, v{{[0-9]+}}{{[[:space:]]+}}s_andn2_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}], exec{{[[:space:]]+}}s_and_b64 s[{{[0-9:]+}}], vcc, exec{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, 0{{[[:space:]]+}}s_or_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}], s[{{[0-9:]+}}]{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}s_or_b64 exec, exec, s[{{[0-9:]+}}]{{[[:space:]]+}}s_and_saveexec_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}]{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}s_or_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}], exec{{$}}

define amdgpu_kernel void @k(ptr addrspace(1) %out0, ptr addrspace(1) %out1) {
entry:
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  switch i32 %i0, label %sw.default [
    i32 2, label %entry.sw.bb_crit_edge
    i32 0, label %sw.epilog
  ]

entry.sw.bb_crit_edge:
  %.pre = zext i32 %i0 to i64
  br label %sw.bb

sw.default:
  %idxprom = zext i32 %i0 to i64
  br label %sw.bb

sw.bb:
  %idxprom3.pre-phi = phi i64 [ %.pre, %entry.sw.bb_crit_edge ], [ %idxprom, %sw.default ]
  %arrayidx4 = getelementptr [8 x i8], ptr addrspace(1) %out1, i64 %idxprom3.pre-phi
  store i64 0, ptr addrspace(1) %arrayidx4, align 8
  br label %sw.epilog

sw.epilog:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
