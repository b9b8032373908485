; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 < %s | FileCheck %s

; si-fold-operands makes v_mov_b32 give the wrong result
; On 1 group of 64 threads with the inputs of main.hip, out1[1] is 13764971921489220223 (0xbf0701085b97527f), but should be 13764971921489220219 (0xbf0701085b97527b).

; CHECK-LABEL: {{^}}k:
; CHECK-NOT: global_load_dword v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}s_mov_b32 s{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}s_add_i32 s{{[0-9]+}}, s{{[0-9]+}}, 1{{[[:space:]]+}}v_cmp_eq_u32_e{{32|64}} vcc, s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}s_or_b64 s[{{[0-9:]+}}], vcc, s[{{[0-9:]+}}]{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}global_store_dword v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}s_andn2_b64 exec, exec, s[{{[0-9:]+}}]{{[[:space:]]+}}s_cbranch_execnz .LBB{{[0-9_]+}}{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}s_or_b64 exec, exec, s[{{[0-9:]+}}]{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_add_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, 0x5b97527b, v{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, 0xbf070108{{[[:space:]]+}}v_addc_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, 0, v{{[0-9]+}}, vcc{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}s_or_b64 exec, exec, s[{{[0-9:]+}}]{{[[:space:]]+}}v_lshlrev_b32_e{{32|64}} v{{[0-9]+}}, 3, v{{[0-9]+}}{{[[:space:]]+}}s_waitcnt lgkmcnt(0){{[[:space:]]+}}global_store_dwordx2 v{{[0-9]+}}, v[{{[0-9:]+}}], s[{{[0-9:]+}}]{{$}}

define amdgpu_kernel void @k(ptr addrspace(1) %out0, ptr addrspace(1) %out1, ptr addrspace(1) readonly %buf2) {
entry:
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %rem.lhs.trunc = trunc i32 %i0 to i16
  %rem16 = urem i16 %rem.lhs.trunc, 6
  %rem.zext = zext i16 %rem16 to i32
  %cmp17.not = icmp eq i16 %rem16, 0
  %.pre = zext i32 %i0 to i64
  br i1 %cmp17.not, label %for.cond.cleanup, label %for.body.lr.ph

for.body.lr.ph:
  %arrayidx = getelementptr [4 x i8], ptr addrspace(1) %out0, i64 %.pre
  br label %for.body.epil

for.body.epil:
  %i0.018.epil = phi i32 [ 0, %for.body.lr.ph ], [ %inc.epil, %for.body.epil ]
  %epil.iter = phi i32 [ 0, %for.body.lr.ph ], [ %epil.iter.next, %for.body.epil ]
  store i32 %i0.018.epil, ptr addrspace(1) %arrayidx, align 4
  %i1 = load i32, ptr addrspace(1) %buf2, align 4
  store i32 %i1, ptr addrspace(1) %arrayidx, align 4
  %inc.epil = add i32 %i0.018.epil, 1
  %epil.iter.next = add i32 %epil.iter, 1
  %epil.iter.cmp.not = icmp eq i32 %epil.iter.next, %rem.zext
  br i1 %epil.iter.cmp.not, label %for.cond.for.cond.cleanup_crit_edge.epilog-lcssa, label %for.body.epil

for.cond.for.cond.cleanup_crit_edge.epilog-lcssa:
  %i2 = zext i32 %i0.018.epil to i64
  %i3 = add i64 %i2, -4681772152220331397
  br label %for.cond.cleanup

for.cond.cleanup:
  %v1.0.lcssa = phi i64 [ %i3, %for.cond.for.cond.cleanup_crit_edge.epilog-lcssa ], [ -4681772152220331397, %entry ]
  %arrayidx8 = getelementptr [8 x i8], ptr addrspace(1) %out1, i64 %.pre
  store i64 %v1.0.lcssa, ptr addrspace(1) %arrayidx8, align 8
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
