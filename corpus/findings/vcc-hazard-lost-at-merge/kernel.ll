; ModuleID = '-'
source_filename = "-"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@__hip_cuid_ = addrspace(1) global i8 0
@llvm.compiler.used = appending addrspace(1) global [1 x ptr] [ptr addrspacecast (ptr addrspace(1) @__hip_cuid_ to ptr)], section "llvm.metadata"

; Function Attrs: convergent mustprogress nofree norecurse nounwind willreturn memory(argmem: write) uwtable
define protected amdgpu_kernel void @k(ptr addrspace(1) nofree noundef writeonly captures(none) %0) local_unnamed_addr #0 {
  %2 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %3 = zext nneg i32 %2 to i64
  %4 = icmp ne i32 %2, 0
  %5 = tail call i32 @llvm.amdgcn.ballot.i32(i1 %4)
  %6 = add i32 %5, %2
  %7 = tail call i32 @llvm.amdgcn.readfirstlane.i32(i32 %6)
  %8 = icmp eq i32 %6, %7
  br i1 %8, label %30, label %9

9:                                                ; preds = %1
  %10 = tail call i32 @llvm.amdgcn.readfirstlane.i32(i32 %6)
  %11 = icmp eq i32 %6, %10
  br i1 %11, label %30, label %12

12:                                               ; preds = %9
  %13 = tail call i32 @llvm.amdgcn.readfirstlane.i32(i32 %6)
  %14 = icmp eq i32 %6, %13
  br i1 %14, label %30, label %15

15:                                               ; preds = %12
  %16 = tail call i32 @llvm.amdgcn.readfirstlane.i32(i32 %6)
  %17 = icmp eq i32 %6, %16
  br i1 %17, label %30, label %18

18:                                               ; preds = %15
  %19 = tail call i32 @llvm.amdgcn.readfirstlane.i32(i32 %6)
  %20 = icmp eq i32 %6, %19
  br i1 %20, label %30, label %21

21:                                               ; preds = %18
  %22 = tail call i32 @llvm.amdgcn.readfirstlane.i32(i32 %6)
  %23 = icmp eq i32 %6, %22
  br i1 %23, label %30, label %24

24:                                               ; preds = %21
  %25 = tail call i32 @llvm.amdgcn.readfirstlane.i32(i32 %6)
  %26 = icmp eq i32 %6, %25
  br i1 %26, label %30, label %27

27:                                               ; preds = %24
  %28 = tail call i32 @llvm.amdgcn.readfirstlane.i32(i32 %6)
  %29 = icmp eq i32 %6, %28
  br i1 %29, label %30, label %32

30:                                               ; preds = %27, %24, %21, %18, %15, %12, %9, %1
  %31 = getelementptr inbounds nuw [2 x i8], ptr addrspace(1) %0, i64 %3
  store i16 0, ptr addrspace(1) %31, align 2, !tbaa !10
  br label %32

32:                                               ; preds = %27, %30
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.ballot.i32(i1) #2

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.readfirstlane.i32(i32) #2

attributes #0 = { convergent mustprogress nofree norecurse nounwind willreturn memory(argmem: write) uwtable "amdgpu-flat-work-group-size"="1,1024" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx1200" "uniform-work-group-size" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none) }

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
