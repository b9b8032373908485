; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O0 < %s | FileCheck %s

; This used to fail with: Illegal instruction detected: Operand has incorrect register class in V_MOV_B32_e32

; CHECK-LABEL: {{^}}k:

define amdgpu_kernel void @k() {
entry:
  %v0 = alloca <3 x half>, align 8, addrspace(5)
  %v1 = alloca <8 x half>, align 16, addrspace(5)
  %loadVecN = load <4 x half>, ptr addrspace(5) %v0, align 8
  %extractVec = shufflevector <4 x half> %loadVecN, <4 x half> poison, <3 x i32> <i32 0, i32 1, i32 2>
  %vecext = extractelement <3 x half> %extractVec, i32 1
  %conv = fpext half %vecext to float
  %i0 = call float @llvm.fma.f32(float %conv, float 0.000000e+00, float 0.000000e+00)
  %conv1 = fptrunc float %i0 to half
  %vecinit = insertelement <8 x half> poison, half %conv1, i32 0
  store <8 x half> %vecinit, ptr addrspace(5) %v1, align 16
  ret void
}

declare float @llvm.fma.f32(float, float, float)
