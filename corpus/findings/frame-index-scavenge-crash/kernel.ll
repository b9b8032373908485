; ModuleID = '-'
source_filename = "-"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

%struct.R1 = type { i16, [4 x i8], %struct.R0 }
%struct.R0 = type { i8, i8 }

@__hip_cuid_ = addrspace(1) global i8 0
@llvm.compiler.used = appending addrspace(1) global [1 x ptr] [ptr addrspacecast (ptr addrspace(1) @__hip_cuid_ to ptr)], section "llvm.metadata"

; Function Attrs: convergent mustprogress noinline norecurse nounwind optnone uwtable
define protected amdgpu_kernel void @k(ptr addrspace(1) noundef %0, ptr addrspace(1) noundef %1, ptr addrspace(1) noundef %2, ptr addrspace(1) noundef %3, ptr addrspace(1) noundef %4, ptr addrspace(1) noundef %5, ptr addrspace(1) noundef %6, ptr addrspace(1) noundef %7, ptr addrspace(1) noundef %8, ptr addrspace(1) noundef %9, ptr addrspace(1) noundef %10) #0 {
  %12 = alloca ptr, align 8, addrspace(5)
  %13 = alloca ptr, align 8, addrspace(5)
  %14 = alloca ptr, align 8, addrspace(5)
  %15 = alloca ptr, align 8, addrspace(5)
  %16 = alloca ptr, align 8, addrspace(5)
  %17 = alloca ptr, align 8, addrspace(5)
  %18 = alloca ptr, align 8, addrspace(5)
  %19 = alloca ptr, align 8, addrspace(5)
  %20 = alloca ptr, align 8, addrspace(5)
  %21 = alloca ptr, align 8, addrspace(5)
  %22 = alloca ptr, align 8, addrspace(5)
  %23 = alloca ptr, align 8, addrspace(5)
  %24 = alloca ptr, align 8, addrspace(5)
  %25 = alloca ptr, align 8, addrspace(5)
  %26 = alloca ptr, align 8, addrspace(5)
  %27 = alloca ptr, align 8, addrspace(5)
  %28 = alloca ptr, align 8, addrspace(5)
  %29 = alloca ptr, align 8, addrspace(5)
  %30 = alloca ptr, align 8, addrspace(5)
  %31 = alloca ptr, align 8, addrspace(5)
  %32 = alloca ptr, align 8, addrspace(5)
  %33 = alloca ptr, align 8, addrspace(5)
  %34 = alloca i32, align 4, addrspace(5)
  %35 = alloca i32, align 4, addrspace(5)
  %36 = alloca %struct.R1, align 2, addrspace(5)
  %37 = alloca i64, align 8, addrspace(5)
  %38 = alloca i64, align 8, addrspace(5)
  %39 = alloca i64, align 8, addrspace(5)
  %40 = alloca i64, align 8, addrspace(5)
  %41 = addrspacecast ptr addrspace(5) %23 to ptr
  %42 = addrspacecast ptr addrspace(5) %24 to ptr
  %43 = addrspacecast ptr addrspace(5) %25 to ptr
  %44 = addrspacecast ptr addrspace(5) %26 to ptr
  %45 = addrspacecast ptr addrspace(5) %27 to ptr
  %46 = addrspacecast ptr addrspace(5) %28 to ptr
  %47 = addrspacecast ptr addrspace(5) %29 to ptr
  %48 = addrspacecast ptr addrspace(5) %30 to ptr
  %49 = addrspacecast ptr addrspace(5) %31 to ptr
  %50 = addrspacecast ptr addrspace(5) %32 to ptr
  %51 = addrspacecast ptr addrspace(5) %33 to ptr
  %52 = addrspacecast ptr addrspace(5) %34 to ptr
  %53 = addrspacecast ptr addrspace(5) %35 to ptr
  %54 = addrspacecast ptr addrspace(5) %36 to ptr
  %55 = addrspacecast ptr addrspace(5) %37 to ptr
  %56 = addrspacecast ptr addrspace(5) %38 to ptr
  %57 = addrspacecast ptr addrspace(5) %39 to ptr
  %58 = addrspacecast ptr addrspace(5) %40 to ptr
  store ptr addrspace(1) %0, ptr addrspace(5) %12, align 8
  %59 = load ptr, ptr addrspace(5) %12, align 8
  store ptr addrspace(1) %1, ptr addrspace(5) %13, align 8
  %60 = load ptr, ptr addrspace(5) %13, align 8
  store ptr addrspace(1) %2, ptr addrspace(5) %14, align 8
  %61 = load ptr, ptr addrspace(5) %14, align 8
  store ptr addrspace(1) %3, ptr addrspace(5) %15, align 8
  %62 = load ptr, ptr addrspace(5) %15, align 8
  store ptr addrspace(1) %4, ptr addrspace(5) %16, align 8
  %63 = load ptr, ptr addrspace(5) %16, align 8
  store ptr addrspace(1) %5, ptr addrspace(5) %17, align 8
  %64 = load ptr, ptr addrspace(5) %17, align 8
  store ptr addrspace(1) %6, ptr addrspace(5) %18, align 8
  %65 = load ptr, ptr addrspace(5) %18, align 8
  store ptr addrspace(1) %7, ptr addrspace(5) %19, align 8
  %66 = load ptr, ptr addrspace(5) %19, align 8
  store ptr addrspace(1) %8, ptr addrspace(5) %20, align 8
  %67 = load ptr, ptr addrspace(5) %20, align 8
  store ptr addrspace(1) %9, ptr addrspace(5) %21, align 8
  %68 = load ptr, ptr addrspace(5) %21, align 8
  store ptr addrspace(1) %10, ptr addrspace(5) %22, align 8
  %69 = load ptr, ptr addrspace(5) %22, align 8
  store ptr %59, ptr %41, align 8
  store ptr %60, ptr %42, align 8
  store ptr %61, ptr %43, align 8
  store ptr %62, ptr %44, align 8
  store ptr %63, ptr %45, align 8
  store ptr %64, ptr %46, align 8
  store ptr %65, ptr %47, align 8
  store ptr %66, ptr %48, align 8
  store ptr %67, ptr %49, align 8
  store ptr %68, ptr %50, align 8
  store ptr %69, ptr %51, align 8
  %70 = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 %70, ptr %52, align 4
  %71 = call i32 @llvm.amdgcn.workgroup.id.x()
  %72 = mul i32 %71, 64
  %73 = load i32, ptr %52, align 4
  %74 = add i32 %72, %73
  store i32 %74, ptr %53, align 4
  %75 = addrspacecast ptr %54 to ptr addrspace(5)
  %76 = load ptr, ptr %41, align 8
  %77 = call [2 x i32] @_ZL2f0Pf(ptr noundef %76) #4
  store [2 x i32] %77, ptr addrspace(5) %75, align 2
  store i64 1, ptr %55, align 8
  store i64 1, ptr %56, align 8
  %78 = load ptr, ptr %42, align 8
  %79 = getelementptr inbounds i64, ptr %78, i64 0
  %80 = load i64, ptr %79, align 8
  store i64 %80, ptr %57, align 8
  %81 = load ptr, ptr %48, align 8
  %82 = getelementptr inbounds i64, ptr %81, i64 0
  %83 = load i64, ptr %82, align 8
  store i64 %83, ptr %58, align 8
  %84 = load ptr, ptr %49, align 8
  %85 = getelementptr inbounds i64, ptr %84, i64 0
  %86 = load i64, ptr %85, align 8
  store i64 %86, ptr %58, align 8
  %87 = load ptr, ptr %51, align 8
  %88 = getelementptr inbounds i64, ptr %87, i64 0
  %89 = load i64, ptr %88, align 8
  store i64 %89, ptr %58, align 8
  %90 = load ptr, ptr %46, align 8
  %91 = getelementptr inbounds i64, ptr %90, i64 0
  %92 = load i64, ptr %91, align 8
  %93 = load i64, ptr %56, align 8
  %94 = add i64 %92, %93
  %95 = load i64, ptr %55, align 8
  %96 = xor i64 %94, %95
  store i64 %96, ptr %58, align 8
  %97 = load ptr, ptr %50, align 8
  %98 = getelementptr inbounds i8, ptr %97, i64 0
  %99 = load i8, ptr %98, align 1
  %100 = load ptr, ptr %43, align 8
  %101 = load ptr, ptr %47, align 8
  %102 = load i32, ptr %52, align 4
  %103 = zext i32 %102 to i64
  %104 = getelementptr inbounds nuw i32, ptr %101, i64 %103
  %105 = load i32, ptr %104, align 4
  %106 = zext i32 %105 to i64
  %107 = getelementptr inbounds nuw i8, ptr %100, i64 %106
  store i8 %99, ptr %107, align 1
  %108 = load ptr, ptr %45, align 8
  %109 = getelementptr inbounds i64, ptr %108, i64 0
  %110 = load i64, ptr %109, align 8
  %111 = load ptr, ptr %44, align 8
  %112 = load i32, ptr %53, align 4
  %113 = zext i32 %112 to i64
  %114 = getelementptr inbounds nuw i64, ptr %111, i64 %113
  store i64 %110, ptr %114, align 8
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: convergent mustprogress noinline nounwind optnone uwtable
define internal [2 x i32] @_ZL2f0Pf(ptr noundef %0) #2 {
  %2 = alloca %struct.R1, align 2, addrspace(5)
  %3 = alloca ptr, align 8, addrspace(5)
  %4 = alloca i32, align 4, addrspace(5)
  %5 = addrspacecast ptr addrspace(5) %3 to ptr
  %6 = addrspacecast ptr addrspace(5) %4 to ptr
  %7 = addrspacecast ptr addrspace(5) %2 to ptr
  store ptr %0, ptr %5, align 8
  %8 = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 %8, ptr %6, align 4
  call void @llvm.memset.p0.i64(ptr align 2 %7, i8 0, i64 8, i1 false)
  %9 = load ptr, ptr %5, align 8
  %10 = load i32, ptr %6, align 4
  %11 = zext i32 %10 to i64
  %12 = getelementptr inbounds nuw float, ptr %9, i64 %11
  store float 0.000000e+00, ptr %12, align 4
  %13 = load [2 x i32], ptr addrspace(5) %2, align 2
  ret [2 x i32] %13
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #3

attributes #0 = { convergent mustprogress noinline norecurse nounwind optnone uwtable "amdgpu-flat-work-group-size"="1,1024" "amdgpu-waves-per-eu"="8" "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx950" "uniform-work-group-size" }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent mustprogress noinline nounwind optnone uwtable "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx950" "uniform-work-group-size" }
attributes #3 = { nocallback nofree nosync nounwind willreturn memory(argmem: write) }
attributes #4 = { convergent nounwind "uniform-work-group-size" }

!llvm.module.flags = !{!0, !1, !2, !3, !4}
!llvm.ident = !{!5}

!0 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!1 = !{i32 1, !"amdgpu_printf_kind", !"hostcall"}
!2 = !{i32 8, !"PIC Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{i32 7, !"frame-pointer", i32 2}
!5 = !{!"clang version 23.1.3 (https://github.com/conda-forge/clangdev-feedstock 846d5eb2556c29463558d2bae20a3ef40192f71e)"}
