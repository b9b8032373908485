; ModuleID = '-'
source_filename = "-"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@_ZZ1kE4lds0 = internal unnamed_addr addrspace(3) global [64 x float] undef, align 16
@__hip_cuid_ = addrspace(1) global i8 0
@llvm.compiler.used = appending addrspace(1) global [1 x ptr] [ptr addrspacecast (ptr addrspace(1) @__hip_cuid_ to ptr)], section "llvm.metadata"

; Function Attrs: convergent mustprogress norecurse nounwind uwtable
define protected amdgpu_kernel void @k(ptr addrspace(1) nofree noundef readonly captures(none) %0, ptr addrspace(1) nofree noundef captures(address) %1, ptr addrspace(1) nofree noundef writeonly captures(none) %2, ptr addrspace(1) nofree noundef writeonly captures(none) %3, ptr addrspace(1) nofree noundef writeonly captures(none) %4, ptr addrspace(1) nofree noundef writeonly captures(none) %5, ptr addrspace(1) nofree noundef readonly captures(none) %6) local_unnamed_addr #0 {
  %8 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %9 = zext nneg i32 %8 to i64
  %10 = getelementptr inbounds nuw [4 x i8], ptr addrspace(3) @_ZZ1kE4lds0, i32 %8
  store float 0.000000e+00, ptr addrspace(3) %10, align 4, !tbaa !10
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %11 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 %9
  %12 = load i8, ptr addrspace(1) %11, align 1, !tbaa !12
  %13 = insertelement <3 x i8> <i8 1, i8 0, i8 poison>, i8 %12, i64 2
  %14 = icmp samesign ugt i32 %8, 44
  br i1 %14, label %15, label %19

15:                                               ; preds = %7
  %16 = insertelement <3 x i8> %13, i8 0, i64 1
  %17 = shufflevector <3 x i8> %16, <3 x i8> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 poison>
  %18 = insertelement <4 x i8> %17, i8 undef, i64 3
  store i32 0, ptr addrspace(1) %5, align 4, !tbaa !13
  br label %28

19:                                               ; preds = %7
  %20 = shufflevector <3 x i8> %13, <3 x i8> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 poison>
  %21 = insertelement <4 x i8> %20, i8 undef, i64 3
  %22 = load float, ptr addrspace(3) @_ZZ1kE4lds0, align 16, !tbaa !10
  %23 = getelementptr inbounds nuw [4 x i8], ptr addrspace(1) %1, i64 %9
  %24 = sext i8 %12 to i64
  %25 = getelementptr inbounds [4 x i8], ptr addrspace(1) %23, i64 %24
  %26 = addrspacecast ptr addrspace(1) %25 to ptr
  store volatile i32 0, ptr %26, align 4, !tbaa !13, !noalias.addrspace !14
  %27 = tail call float @llvm.fabs.f32(float %22)
  br label %28

28:                                               ; preds = %19, %15
  %29 = phi float [ 1.000000e+00, %15 ], [ %27, %19 ]
  %30 = phi <4 x i8> [ %18, %15 ], [ %21, %19 ]
  %31 = getelementptr inbounds nuw i8, ptr addrspace(1) %2, i64 %9
  store i8 0, ptr addrspace(1) %31, align 1, !tbaa !12
  %32 = getelementptr inbounds nuw [4 x i8], ptr addrspace(1) %3, i64 %9
  store float %29, ptr addrspace(1) %32, align 4, !tbaa !10
  %33 = getelementptr inbounds nuw i8, ptr addrspace(1) %4, i64 %9
  store i8 0, ptr addrspace(1) %33, align 1, !tbaa !12
  %34 = extractelement <4 x i8> %30, i64 2
  %35 = getelementptr inbounds nuw [4 x i8], ptr addrspace(1) %6, i64 %9
  %36 = load i32, ptr addrspace(1) %35, align 4, !tbaa !13
  %37 = zext i32 %36 to i64
  %38 = getelementptr inbounds nuw i8, ptr addrspace(1) %4, i64 %37
  store i8 %34, ptr addrspace(1) %38, align 1, !tbaa !12
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fabs.f32(float) #2

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #3

attributes #0 = { convergent mustprogress norecurse nounwind uwtable "amdgpu-flat-work-group-size"="1,1024" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx1100" "uniform-work-group-size" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { convergent mustprogress nocallback nofree nounwind willreturn }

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
!11 = !{!"float", !8, i64 0}
!12 = !{!8, !8, i64 0}
!13 = !{!7, !7, i64 0}
!14 = !{i32 2, i32 10}
