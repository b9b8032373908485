; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O0 < %s | FileCheck %s

; This used to fail with: Cannot select: v2f16 = bitcast

; CHECK-LABEL: {{^}}k:

define amdgpu_kernel void @k(ptr addrspace(1) %buf0.coerce) {
entry:
  %v0 = alloca <3 x half>, align 8, addrspace(5)
  %ref.tmp = alloca <2 x half>, align 4, addrspace(5)
  %i1 = load half, ptr addrspace(1) %buf0.coerce, align 2
  %vecinit = insertelement <2 x half> poison, half %i1, i32 0
  %loadVecN = load <4 x half>, ptr addrspace(5) %v0, align 8
  %extractVec = shufflevector <4 x half> %loadVecN, <4 x half> poison, <3 x i32> <i32 0, i32 1, i32 2>
  %vecext = extractelement <3 x half> %extractVec, i32 1
  %vecinit2 = insertelement <2 x half> %vecinit, half %vecext, i32 1
  store <2 x half> %vecinit2, ptr addrspace(5) %ref.tmp, align 4
  ret void
}
