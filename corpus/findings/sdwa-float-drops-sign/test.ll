; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 < %s | FileCheck %s

; si-peephole-sdwa drops a sign extension in v_max_f32_sdwa
; On 1 group of 64 threads with the inputs of main.hip, buf0[0] is 9.1659e-41f (0x0000ff82), but should be 0.0f (0x00000000).

; CHECK-LABEL: {{^}}k:
; CHECK-NOT: v_max_f32_sdwa v{{[0-9]+}}, v{{[0-9]+}}, v{{[0-9]+}} dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_0 src1_sel:WORD_0{{$}}

define amdgpu_kernel void @k(ptr addrspace(1) %buf0, ptr addrspace(1) readonly %buf1) {
entry:
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %idxprom = zext i32 %i0 to i64
  %arrayidx = getelementptr [4 x i8], ptr addrspace(1) %buf0, i64 %idxprom
  %i1 = load i8, ptr addrspace(1) %buf1, align 1
  %div.lhs.trunc = sext i8 %i1 to i16
  %i2 = trunc i32 %i0 to i16
  %div.rhs.trunc = or i16 %i2, 1
  %div5 = sdiv i16 %div.lhs.trunc, %div.rhs.trunc
  %div.sext = sext i16 %div5 to i32
  %i3 = bitcast i32 %div.sext to float
  %i4 = atomicrmw fmax ptr addrspace(1) %arrayidx, float %i3 syncscope("agent") monotonic, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
