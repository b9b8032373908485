; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 < %s | FileCheck %s

; amdgpu-isel folds an expression to a wrong constant
; On 1 group of 48 threads with the inputs of main.hip, out0[0] is (_Float16)-0.11975098f (0xafaa), but should be (_Float16)0.11975098f (0x2faa).

; CHECK-LABEL: {{^}}k:
; CHECK-NOT: v_mov_b32_e{{32|64}} v{{[0-9]+}}, 0xffffafaa{{$}}

define amdgpu_kernel void @k(ptr addrspace(1) %out0, ptr addrspace(1) readonly %buf1) {
entry:
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %conv = uitofp i32 %i0 to half
  %vecinit3 = insertelement <2 x half> <half poison, half 0xHAFAA>, half %conv, i64 0
  %elt.abs = call <2 x half> @llvm.fabs.v2f16(<2 x half> %vecinit3)
  %vecext = extractelement <2 x half> %elt.abs, i64 0
  %idxprom = zext i32 %i0 to i64
  %arrayidx = getelementptr [4 x i8], ptr addrspace(1) %buf1, i64 %idxprom
  %i1 = load i32, ptr addrspace(1) %arrayidx, align 4
  %idxprom4 = zext i32 %i1 to i64
  %arrayidx5 = getelementptr [2 x i8], ptr addrspace(1) %out0, i64 %idxprom4
  store half %vecext, ptr addrspace(1) %arrayidx5, align 2
  %vecext6 = extractelement <2 x half> %elt.abs, i64 1
  %arrayidx8 = getelementptr [2 x i8], ptr addrspace(1) %out0, i64 %idxprom
  store half %vecext6, ptr addrspace(1) %arrayidx8, align 2
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

declare <2 x half> @llvm.fabs.v2f16(<2 x half>)
