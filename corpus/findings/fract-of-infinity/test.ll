; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 -stop-after=amdgpu-codegenprepare < %s | FileCheck %s

; amdgpu-codegenprepare turns llvm.minnum into llvm.amdgcn.fract, which gives the wrong result for an infinite operand
; On 1 group of 64 threads with the inputs of main.hip, out1[0] is NaN (0x7fc00000), but should be 0.99999994f (0x3f7fffff).

; CHECK-LABEL: define {{.*}}@k(
; CHECK-NOT: call float @llvm.amdgcn.fract.f32(float %{{[^ ,]+}}){{$}}

define amdgpu_kernel void @k(ptr addrspace(1) readonly %buf0, ptr addrspace(1) %out1) {
entry:
  %i0 = load float, ptr addrspace(1) %buf0, align 4
  %cmp = fcmp uno float %i0, 0.000000e+00
  %i1 = call float @llvm.floor.f32(float %i0)
  %sub = fsub float %i0, %i1
  %i2 = call float @llvm.minnum.f32(float %sub, float 0x3FEFFFFFE0000000)
  %cond = select i1 %cmp, float %i0, float %i2
  %i3 = call i32 @llvm.amdgcn.workitem.id.x()
  %idxprom = zext i32 %i3 to i64
  %arrayidx7 = getelementptr [4 x i8], ptr addrspace(1) %out1, i64 %idxprom
  store float %cond, ptr addrspace(1) %arrayidx7, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

declare float @llvm.floor.f32(float)

declare float @llvm.minnum.f32(float, float)
