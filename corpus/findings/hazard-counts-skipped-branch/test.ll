; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 < %s | FileCheck %s

; Some pairs of dependent instructions need wait states between them.
; In the failing output, a vector memory instruction reads an SGPR that the VALU wrote after 4 of 5 wait states at `global_load_dwordx2 v[2:3], v0, s[0:1]`, in wave 0 of group 0.

; CHECK-LABEL: {{^}}k:
; CHECK-NOT: s_nop 1{{[[:space:]]+}}global_load_dwordx2 v[{{[0-9:]+}}], v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}s_add_i32 s{{[0-9]+}}, s{{[0-9]+}}, -1{{[[:space:]]+}}s_cmp_lg_u32 s{{[0-9]+}}, 0{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}v_add_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_addc_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, v{{[0-9]+}}, v{{[0-9]+}}, vcc{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}s_cbranch_scc1 .LBB{{[0-9_]+}}{{$}}
; END.

define amdgpu_kernel void @k(ptr addrspace(1) %steps, ptr addrspace(1) %flags, i32 %n, ptr addrspace(1) %out) {
entry:
  %i0 = ptrtoint ptr addrspace(1) %steps to i64
  %i1 = call i32 @llvm.amdgcn.workitem.id.x()
  %idxprom = zext i32 %i1 to i64
  %tobool6.not = icmp eq i32 %n, 0
  br i1 %tobool6.not, label %if.end13, label %for.body

for.body:
  %p.026 = phi i64 [ %i0, %entry ], [ %i5, %for.body ]
  %i.025 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %i3 = inttoptr i64 %p.026 to ptr addrspace(1)
  %arrayidx9 = getelementptr [8 x i8], ptr addrspace(1) %i3, i64 %idxprom
  %i4 = load i64, ptr addrspace(1) %arrayidx9, align 8
  %add = add i64 %i4, %p.026
  %i5 = call i64 @llvm.amdgcn.readfirstlane.i64(i64 %add)
  %inc = add i32 %i.025, 1
  %exitcond.not = icmp eq i32 %inc, %n
  br i1 %exitcond.not, label %if.end13, label %for.body

if.end13:
  %p.1 = phi i64 [ 0, %entry ], [ %i5, %for.body ]
  %arrayidx15 = getelementptr [8 x i8], ptr addrspace(1) %out, i64 %idxprom
  store i64 %p.1, ptr addrspace(1) %arrayidx15, align 8
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

declare i64 @llvm.amdgcn.readfirstlane.i64(i64)
