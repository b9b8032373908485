; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 < %s | FileCheck %s

; With XNACK on, consecutive memory instructions may be replayed together, so they must not overwrite their sources, however many of them there are.
; In the failing output, a clause overwrites its source v0 at `global_load_dword v0, v6, s[24:25]`, in wave 0 of group 0.

; CHECK-LABEL: {{^}}k:
; CHECK-NOT: buffer_load_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0{{[[:space:]]+}}global_load_dword v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}v_lshlrev_b32_e{{32|64}} v{{[0-9]+}}, 1, v{{[0-9]+}}{{$}}

define amdgpu_kernel void @k(ptr addrspace(1) %buf0, ptr addrspace(1) %out2, ptr addrspace(1) %out3, ptr addrspace(1) %out4, ptr addrspace(1) %out5, ptr addrspace(1) %out6, ptr addrspace(1) readonly %buf7, ptr addrspace(1) readonly %buf8, ptr addrspace(1) readonly %buf9, ptr addrspace(1) readonly %buf10) {
entry:
  %own1 = alloca [5 x i32], align 16, addrspace(5)
  %own1.ascast = addrspacecast ptr addrspace(5) %own1 to ptr
  %i0 = addrspacecast ptr addrspace(1) %buf0 to ptr
  %i1 = call i32 @llvm.amdgcn.workitem.id.x()
  call void @llvm.memset.p5.i64(ptr addrspace(5) align 16 dereferenceable(20) %own1, i8 0, i64 20, i1 false)
  %i2 = load i32, ptr addrspace(1) %buf9, align 4
  %tobool.not = icmp eq i32 %i2, 0
  %cond = select i1 %tobool.not, ptr %own1.ascast, ptr %i0
  %i3 = load i32, ptr addrspace(1) %buf8, align 4
  %idxprom = sext i32 %i3 to i64
  %arrayidx12 = getelementptr [4 x i8], ptr %cond, i64 %idxprom
  store i32 0, ptr %arrayidx12, align 4
  %i4 = load half, ptr addrspace(1) %buf10, align 2, !tbaa !12
  %idxprom14 = zext i32 %i1 to i64
  %arrayidx15 = getelementptr [2 x i8], ptr addrspace(1) %out2, i64 %idxprom14
  store half %i4, ptr addrspace(1) %arrayidx15, align 2, !tbaa !12
  %arrayidx17 = getelementptr [4 x i8], ptr addrspace(1) %out3, i64 %idxprom14
  %arrayidx19 = getelementptr [8 x i8], ptr addrspace(1) %out4, i64 %idxprom14
  store i64 1, ptr addrspace(1) %arrayidx19, align 8, !tbaa !14
  store i32 0, ptr addrspace(1) %arrayidx17, align 4, !tbaa !10
  %arrayidx23 = getelementptr [4 x i8], ptr addrspace(1) %buf7, i64 %idxprom14
  %i5 = load i32, ptr addrspace(1) %arrayidx23, align 4, !tbaa !10
  %idxprom24 = zext i32 %i5 to i64
  %arrayidx25 = getelementptr [8 x i8], ptr addrspace(1) %out5, i64 %idxprom24
  store i64 0, ptr addrspace(1) %arrayidx25, align 8
  %arrayidx26 = getelementptr i8, ptr addrspace(5) %own1, i32 4
  %i6 = load i32, ptr addrspace(5) %arrayidx26, align 4
  %arrayidx28 = getelementptr [4 x i8], ptr addrspace(1) %out6, i64 %idxprom14
  store i32 %i6, ptr addrspace(1) %arrayidx28, align 4
  %arrayidx29 = getelementptr i8, ptr addrspace(5) %own1, i32 12
  %i7 = load i32, ptr addrspace(5) %arrayidx29, align 4
  %arrayidx31 = getelementptr i8, ptr addrspace(1) %arrayidx28, i64 5120
  store i32 %i7, ptr addrspace(1) %arrayidx31, align 4
  %i8 = load i32, ptr addrspace(5) %own1, align 16
  %arrayidx35 = getelementptr i8, ptr addrspace(1) %arrayidx28, i64 6144
  store i32 %i8, ptr addrspace(1) %arrayidx35, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

declare void @llvm.memset.p5.i64(ptr addrspace(5), i8, i64, i1 immarg)

!7 = !{!"int", !8, i64 0}
!8 = !{!"omnipotent char", !9, i64 0}
!9 = !{!"Simple C++ TBAA"}
!10 = !{!7, !7, i64 0}
!12 = !{!13, !13, i64 0}
!13 = !{!"_Float16", !8, i64 0}
!14 = !{!15, !15, i64 0}
!15 = !{!"long long", !8, i64 0}
