; RUN: opt -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -S -passes=slp-vectorizer < %s | FileCheck %s

; slp-vectorizer turns `load` into `fadd`, which gives the wrong result for a NaN operand
; On 1 group of 64 threads with the inputs of main.hip, images[0].channels[0] is NaN (0x7fc00000), but should be NaN (0x7f800001).

; CHECK-LABEL: define {{.*}}@k(
; CHECK-NOT: fadd <2 x float> %{{[^ ,]+}}, <float -0.000000e+00, float -1.000000e+00>{{$}}

define amdgpu_kernel void @k(ptr addrspace(1) readonly %buf0, ptr addrspace(1) readonly %buf1, ptr addrspace(1) readonly %buf2, ptr addrspace(1) readonly %images) {
entry:
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %arrayidx = getelementptr i8, ptr addrspace(1) %buf0, i64 20
  %i1 = load float, ptr addrspace(1) %arrayidx, align 4
  %vecinit = insertelement <2 x float> poison, float %i1, i64 0
  %arrayidx5 = getelementptr i8, ptr addrspace(1) %buf0, i64 24
  %i2 = load float, ptr addrspace(1) %arrayidx5, align 4
  %sub = fadd float %i2, -1.000000e+00
  %vecinit6 = insertelement <2 x float> %vecinit, float %sub, i64 1
  %idxprom = zext i32 %i0 to i64
  %arrayidx7 = getelementptr [4 x i8], ptr addrspace(1) %buf1, i64 %idxprom
  %i3 = load i32, ptr addrspace(1) %arrayidx7, align 4
  %arrayidx9 = getelementptr [4 x i8], ptr addrspace(1) %buf2, i64 %idxprom
  %i4 = load i32, ptr addrspace(1) %arrayidx9, align 4
  %i5 = load <8 x i32>, ptr addrspace(1) %images, align 32
  call void @llvm.amdgcn.image.store.1darray.v2f32.i32(<2 x float> %vecinit6, i32 3, i32 %i3, i32 %i4, <8 x i32> %i5, i32 0, i32 0)
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

declare void @llvm.amdgcn.image.store.1darray.v2f32.i32(<2 x float>, i32 immarg, i32, i32, <8 x i32>, i32 immarg, i32 immarg)
