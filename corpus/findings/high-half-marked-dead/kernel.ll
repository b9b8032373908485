; ModuleID = '-'
source_filename = "-"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@__hip_cuid_ = addrspace(1) global i8 0
@llvm.compiler.used = appending addrspace(1) global [1 x ptr] [ptr addrspacecast (ptr addrspace(1) @__hip_cuid_ to ptr)], section "llvm.metadata"

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite) uwtable
define protected amdgpu_kernel void @k(ptr addrspace(1) nofree noundef readonly captures(none) %0, ptr addrspace(1) nofree noundef writeonly captures(none) %1, ptr addrspace(1) nofree noundef writeonly captures(none) %2, ptr addrspace(1) nofree noundef writeonly captures(none) %3, ptr addrspace(1) nofree noundef readonly captures(none) %4, ptr addrspace(1) nofree noundef readonly captures(none) %5, ptr addrspace(1) nofree noundef readonly captures(none) %6, ptr addrspace(1) nofree noundef readnone captures(none) %7) local_unnamed_addr #0 {
  %9 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %10 = load i16, ptr addrspace(1) %0, align 2, !tbaa !10
  %11 = load i32, ptr addrspace(1) %5, align 4, !tbaa !12
  %12 = zext nneg i32 %9 to i64
  %13 = getelementptr inbounds nuw [2 x i8], ptr addrspace(1) %3, i64 %12
  store i16 0, ptr addrspace(1) %13, align 2, !tbaa !10
  %14 = load i32, ptr addrspace(1) %4, align 4, !tbaa !12
  %15 = icmp eq i32 %14, 0
  br i1 %15, label %17, label %16

16:                                               ; preds = %8
  store i32 0, ptr addrspace(1) %1, align 4, !tbaa !12
  br label %17

17:                                               ; preds = %8, %16
  %18 = load i16, ptr addrspace(1) %0, align 2, !tbaa !10
  %19 = trunc nuw nsw i32 %9 to i16
  %20 = getelementptr inbounds nuw [4 x i8], ptr addrspace(1) %6, i64 %12
  %21 = load i32, ptr addrspace(1) %20, align 4, !tbaa !12
  %22 = zext i32 %21 to i64
  %23 = getelementptr inbounds nuw [4 x i8], ptr addrspace(1) %2, i64 %22
  %24 = trunc i32 %11 to i16
  %25 = insertelement <2 x i16> poison, i16 %19, i64 0
  %26 = insertelement <2 x i16> %25, i16 %10, i64 1
  %27 = and <2 x i16> %26, <i16 1, i16 -16385>
  %28 = bitcast <2 x i16> %27 to <2 x bfloat>
  %29 = insertelement <2 x i16> poison, i16 %18, i64 0
  %30 = insertelement <2 x i16> %29, i16 %24, i64 1
  %31 = and <2 x i16> %30, splat (i16 1)
  %32 = bitcast <2 x i16> %31 to <2 x bfloat>
  %33 = fmul nnan <2 x bfloat> %28, %32
  %34 = fsub <2 x bfloat> %28, %32
  %35 = shufflevector <2 x bfloat> %33, <2 x bfloat> %34, <2 x i32> <i32 0, i32 3>
  %36 = fpext <2 x bfloat> %35 to <2 x float>
  %37 = extractelement <2 x float> %36, i64 0
  store float %37, ptr addrspace(1) %23, align 4, !tbaa !13
  %38 = getelementptr inbounds nuw [4 x i8], ptr addrspace(1) %2, i64 %12
  %39 = extractelement <2 x float> %36, i64 1
  store float %39, ptr addrspace(1) %38, align 4, !tbaa !13
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite) uwtable "amdgpu-flat-work-group-size"="1,1024" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx1100" "uniform-work-group-size" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2, !3}
!llvm.ident = !{!4}
!llvm.errno.tbaa = !{!5}

!0 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!1 = !{i32 1, !"amdgpu_printf_kind", !"hostcall"}
!2 = !{i32 8, !"PIC Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{!"clang version 23.1.3 (https://github.com/conda-forge/clangdev-feedstock 846d5eb2556c29463558d2bae20a3ef40192f71e)"}
!5 = !{!6, !7, i64 0}
!6 = !{!"__libc_errno", !7, i64 0}
!7 = !{!"int", !8, i64 0}
!8 = !{!"omnipotent char", !9, i64 0}
!9 = !{!"Simple C++ TBAA"}
!10 = !{!11, !11, i64 0}
!11 = !{!"short", !8, i64 0}
!12 = !{!7, !7, i64 0}
!13 = !{!14, !14, i64 0}
!14 = !{!"float", !8, i64 0}
