; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 < %s | FileCheck %s

; This used to fail with: Cannot select: i16,ch = AtomicLoadAdd addrspace 1

; CHECK-LABEL: {{^}}k:

define amdgpu_kernel void @k(ptr addrspace(1) %buf0) {
entry:
  %i0 = atomicrmw or ptr addrspace(1) %buf0, i8 0 syncscope("agent") release, align 1
  ret void
}
