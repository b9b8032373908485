; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 < %s | FileCheck %s

; Flat accesses may leave a wait counter out of order, so the number of them that follow a load does not prove it complete.
; In the failing output, a load into v41 may still be outstanding at `image_store v41, v22, s[8:15] dmask:0x2 unorm`, in wave 0 of group 0.

; CHECK-LABEL: {{^}}k:
; CHECK-NOT: v_pk_mov_b32 v[{{[0-9:]+}}], s[{{[0-9:]+}}], s[{{[0-9:]+}}] op_sel:[0,1]{{[[:space:]]+}}ds_read_b32 v{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}flat_load_dwordx2 v[{{[0-9:]+}}], v[{{[0-9:]+}}] glc{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}flat_load_dwordx2 v[{{[0-9:]+}}], v[{{[0-9:]+}}] glc{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}flat_load_dwordx2 v[{{[0-9:]+}}], v[{{[0-9:]+}}] glc{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}flat_load_dwordx2 v[{{[0-9:]+}}], v[{{[0-9:]+}}] glc{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}flat_load_dwordx2 v[{{[0-9:]+}}], v[{{[0-9:]+}}] glc{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}flat_load_dwordx2 v[{{[0-9:]+}}], v[{{[0-9:]+}}] glc{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}flat_load_dwordx2 v[{{[0-9:]+}}], v[{{[0-9:]+}}] glc{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}flat_load_dwordx2 v[{{[0-9:]+}}], v[{{[0-9:]+}}] glc{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}flat_load_dwordx2 v[{{[0-9:]+}}], v[{{[0-9:]+}}] glc{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}flat_load_dwordx2 v[{{[0-9:]+}}], v[{{[0-9:]+}}] glc{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}flat_load_dwordx2 v[{{[0-9:]+}}], v[{{[0-9:]+}}] glc{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}flat_load_dwordx2 v[{{[0-9:]+}}], v[{{[0-9:]+}}] glc{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}flat_load_dwordx2 v[{{[0-9:]+}}], v[{{[0-9:]+}}] glc{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}flat_load_dwordx2 v[{{[0-9:]+}}], v[{{[0-9:]+}}] glc{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}flat_load_dwordx2 v[{{[0-9:]+}}], v[{{[0-9:]+}}] glc{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}global_load_dwordx4 v[{{[0-9:]+}}], v{{[0-9]+}}, s[{{[0-9:]+}}] offset:16{{[[:space:]]+}}s_nop 0{{[[:space:]]+}}global_load_dwordx4 v[{{[0-9:]+}}], v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}s_mov_b64 s[{{[0-9:]+}}], exec{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}{{.+}}{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_cmp_eq_u64_e{{32|64}} vcc, s[{{[0-9:]+}}], v[{{[0-9:]+}}]{{[[:space:]]+}}v_cmp_eq_u64_e{{32|64}} s[{{[0-9:]+}}], s[{{[0-9:]+}}], v[{{[0-9:]+}}]{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}s_and_b64 s[{{[0-9:]+}}], vcc, s[{{[0-9:]+}}]{{[[:space:]]+}}v_cmp_eq_u64_e{{32|64}} vcc, s[{{[0-9:]+}}], v[{{[0-9:]+}}]{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}s_and_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}], vcc{{[[:space:]]+}}v_cmp_eq_u64_e{{32|64}} vcc, s[{{[0-9:]+}}], v[{{[0-9:]+}}]{{[[:space:]]+}}s_and_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}], vcc{{[[:space:]]+}}s_and_saveexec_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}]{{[[:space:]]+}}s_nop 0{{[[:space:]]+}}image_store v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}] dmask:0x2 unorm{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}s_xor_b64 exec, exec, s[{{[0-9:]+}}]{{$}}

@_ZZ1kE4lds1 = internal addrspace(3) global [130 x i32] undef, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out0, ptr addrspace(1) %buf2, ptr addrspace(1) %out3, ptr addrspace(1) readonly %images) {
entry:
  %i0 = addrspacecast ptr addrspace(1) %buf2 to ptr
  %i1 = call i32 @llvm.amdgcn.workitem.id.x()
  %idxprom = zext i32 %i1 to i64
  %arrayidx = getelementptr inbounds [4 x i8], ptr addrspace(3) @_ZZ1kE4lds1, i32 %i1
  store i32 0, ptr addrspace(3) %arrayidx, align 4
  call void @llvm.amdgcn.s.barrier()
  %arrayidx6 = getelementptr inbounds [8 x i8], ptr addrspace(1) %out0, i64 %idxprom
  store i64 0, ptr addrspace(1) %arrayidx6, align 8
  %i2 = load float, ptr addrspace(3) @_ZZ1kE4lds1, align 16
  %i3 = load volatile i64, ptr %i0, align 8, !noalias.addrspace !13
  %i4 = load volatile i64, ptr %i0, align 8, !noalias.addrspace !13
  %i5 = load volatile i64, ptr %i0, align 8, !noalias.addrspace !13
  %i6 = load volatile i64, ptr %i0, align 8, !noalias.addrspace !13
  %i7 = load volatile i64, ptr %i0, align 8, !noalias.addrspace !13
  %i8 = load volatile i64, ptr %i0, align 8, !noalias.addrspace !13
  %i9 = load volatile i64, ptr %i0, align 8, !noalias.addrspace !13
  %i10 = load volatile i64, ptr %i0, align 8, !noalias.addrspace !13
  %i11 = load volatile i64, ptr %i0, align 8, !noalias.addrspace !13
  %i12 = load volatile i64, ptr %i0, align 8, !noalias.addrspace !13
  %i13 = load volatile i64, ptr %i0, align 8, !noalias.addrspace !13
  %i14 = load volatile i64, ptr %i0, align 8, !noalias.addrspace !13
  %i15 = load volatile i64, ptr %i0, align 8, !noalias.addrspace !13
  %i16 = load volatile i64, ptr %i0, align 8, !noalias.addrspace !13
  %i17 = load volatile i64, ptr %i0, align 8, !noalias.addrspace !13
  %i18 = load <8 x i32>, ptr addrspace(1) %images, align 32
  call void @llvm.amdgcn.image.store.1d.f32.i32(float %i2, i32 2, i32 %i1, <8 x i32> %i18, i32 0, i32 0)
  %xor = xor i64 %i17, %i16
  %add = add i64 %xor, %i15
  %xor23 = xor i64 %add, %i14
  %add24 = add i64 %xor23, %i13
  %xor25 = xor i64 %add24, %i12
  %add26 = add i64 %xor25, %i11
  %xor27 = xor i64 %add26, %i10
  %add28 = add i64 %xor27, %i9
  %xor29 = xor i64 %add28, %i8
  %add30 = add i64 %xor29, %i7
  %xor31 = xor i64 %add30, %i6
  %add32 = add i64 %xor31, %i5
  %xor33 = xor i64 %add32, %i4
  %add34 = add i64 %xor33, %i3
  %arrayidx36 = getelementptr inbounds [8 x i8], ptr addrspace(1) %out3, i64 %idxprom
  store i64 %add34, ptr addrspace(1) %arrayidx36, align 8
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

declare void @llvm.amdgcn.image.store.1d.f32.i32(float, i32 immarg, i32, <8 x i32>, i32 immarg, i32 immarg)

declare void @llvm.amdgcn.s.barrier()

!13 = !{i32 2, i32 10}
