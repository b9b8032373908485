; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O0 < %s | FileCheck %s

; amdgpu-isel selects v_mad_u64_u32, which gives a wrong high half
; On 1 group of 32 threads with the inputs of main.hip, out0[0] is 0 (0x00000000), but should be 1 (0x00000001).

; CHECK-LABEL: {{^}}k:
; CHECK-NOT: v_mad_u64_u32 v[{{[0-9:]+}}], s[{{[0-9:]+}}], s{{[0-9]+}}, v{{[0-9]+}}, 0{{$}}

define amdgpu_kernel void @k(ptr addrspace(1) %out0.coerce, ptr addrspace(1) %buf1.coerce) {
entry:
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %i2 = load i16, ptr addrspace(1) %buf1.coerce, align 2
  %i3 = call { i16, i1 } @llvm.umul.with.overflow.i16(i16 4, i16 %i2)
  %i4 = extractvalue { i16, i1 } %i3, 1
  %conv = zext i1 %i4 to i32
  %idxprom = zext i32 %i0 to i64
  %arrayidx3 = getelementptr i32, ptr addrspace(1) %out0.coerce, i64 %idxprom
  store i32 %conv, ptr addrspace(1) %arrayidx3, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

declare { i16, i1 } @llvm.umul.with.overflow.i16(i16, i16)
