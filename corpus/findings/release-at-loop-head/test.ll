; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 < %s | FileCheck %s

; A release must wait for earlier accesses to complete, and at system scope it must write back L2. Otherwise another thread can see the release before the data.
; In the failing output, the release atomic or at agent scope does not wait for an earlier global access to complete, in lane 2 of wave 0 of group 0.

; CHECK-LABEL: {{^}}k:
; CHECK-NOT: s_mov_b64 s[{{[0-9:]+}}], 0{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}global_atomic_or v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}v_add_u32_e{{32|64}} v{{[0-9]+}}, -1, v{{[0-9]+}}{{$}}

define amdgpu_kernel void @k(ptr addrspace(1) %buf0) {
entry:
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %cmp4.not = icmp eq i32 %i0, 0
  br i1 %cmp4.not, label %for.cond.cleanup, label %for.body.lr.ph

for.body.lr.ph:
  %idxprom = zext i32 %i0 to i64
  %arrayidx = getelementptr [4 x i8], ptr addrspace(1) %buf0, i64 %idxprom
  br label %for.body.epil.preheader

for.body.epil.preheader:
  br label %for.body.epil

for.body.epil:
  %epil.iter = phi i32 [ 0, %for.body.epil.preheader ], [ %epil.iter.next, %for.body.epil ]
  %i2 = atomicrmw or ptr addrspace(1) %arrayidx, i32 1 syncscope("agent") release, align 4, !noalias.addrspace !10, !amdgpu.no.fine.grained.memory !11, !amdgpu.no.remote.memory !11
  %epil.iter.next = add i32 %epil.iter, 1
  %epil.iter.cmp.not = icmp eq i32 %epil.iter.next, %i0
  br i1 %epil.iter.cmp.not, label %for.cond.cleanup, label %for.body.epil

for.cond.cleanup:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

!10 = !{i32 5, i32 6}
!11 = !{}
