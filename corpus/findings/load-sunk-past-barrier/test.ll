; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 < %s | FileCheck %s

; An access to shared data must not be hoisted above an acquire or sunk below a release.
; In the failing output, the seq_cst fence at workgroup scope has had an earlier access sunk below it, in lane 0 of wave 0 of group 0.

; CHECK-LABEL: {{^}}_ZTS1k:
; CHECK-NOT: global_load_dword v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}s_barrier{{[[:space:]]+}}s_load_dword s{{[0-9]+}}, s[{{[0-9:]+}}], 0x0{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}s_waitcnt lgkmcnt(0){{[[:space:]]+}}s_cmp_eq_u32 s{{[0-9]+}}, 0{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}v_lshlrev_b64 v[{{[0-9:]+}}], 3, v[{{[0-9:]+}}]{{[[:space:]]+}}v_add_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_addc_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, v{{[0-9]+}}, v{{[0-9]+}}, vcc{{[[:space:]]+}}s_cbranch_scc1 .LBB{{[0-9_]+}}{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}s_mov_b64 s[{{[0-9:]+}}], -1{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}s_branch .LBB{{[0-9_]+}}{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}s_load_dword s{{[0-9]+}}, s[{{[0-9:]+}}], 0x0{{[[:space:]]+}}s_mov_b64 s[{{[0-9:]+}}], 0{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}global_load_dwordx2 v[{{[0-9:]+}}], v[{{[0-9:]+}}], off{{[[:space:]]+}}s_andn2_b64 vcc, exec, s[{{[0-9:]+}}]{{$}}

define amdgpu_kernel void @_ZTS1k(ptr addrspace(1) align 8 %i0, ptr addrspace(1) align 4 %i1, ptr addrspace(1) align 8 %i2, ptr addrspace(1) align 4 %i3, ptr addrspace(1) align 4 %i4, ptr addrspace(1) align 4 %i5) {
i6:
  %i8 = call i32 @llvm.amdgcn.workitem.id.x()
  %i9 = zext i32 %i8 to i64
  %i10 = getelementptr i32, ptr addrspace(1) %i5, i64 %i9
  %i11 = load i32, ptr addrspace(1) %i10, align 4
  %i12 = zext i32 %i11 to i64
  %i13 = getelementptr double, ptr addrspace(1) %i0, i64 %i12
  %i14 = load double, ptr addrspace(1) %i13, align 8
  fence syncscope("workgroup") seq_cst
  call void @llvm.amdgcn.s.barrier()
  %i15 = load i32, ptr addrspace(1) %i4, align 4
  %i16 = icmp ne i32 %i15, 0
  br i1 %i16, label %i17, label %i18

i17:
  store i32 0, ptr addrspace(1) %i1, align 4
  br label %i21

i18:
  %i19 = load i32, ptr addrspace(1) %i3, align 4
  br label %i21

i21:
  %i22 = phi i32 [ 0, %i17 ], [ %i19, %i18 ]
  %i23 = getelementptr double, ptr addrspace(1) %i0, i64 %i9
  store double %i14, ptr addrspace(1) %i23, align 8
  %i28 = insertelement <2 x i32> poison, i32 %i22, i64 0
  %i31 = insertelement <2 x i32> %i28, i32 0, i64 1
  %i32 = getelementptr i64, ptr addrspace(1) %i2, i64 %i9
  store <2 x i32> %i31, ptr addrspace(1) %i32, align 8
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

declare void @llvm.amdgcn.s.barrier()
