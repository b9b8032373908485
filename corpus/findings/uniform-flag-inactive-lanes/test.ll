; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 < %s | FileCheck %s

; amdgpu-isel miscompiles `xor`: s_xor_b64 gives the wrong result
; On the grid and arguments of launch.json, out0[0] is 1 (0x00000001), but should be 0 (0x00000000).

; CHECK-LABEL: {{^}}k:
; CHECK-NOT: s_cmp_eq_u32 s{{[0-9]+}}, 0{{[[:space:]]+}}v_cmp_class_f32_e{{32|64}} s[{{[0-9:]+}}], s{{[0-9]+}}, 64{{[[:space:]]+}}s_cselect_b64 s[{{[0-9:]+}}], -1, 0{{[[:space:]]+}}s_xor_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}], s[{{[0-9:]+}}]{{[[:space:]]+}}s_addc_u32 s{{[0-9]+}}, s{{[0-9]+}}, 0{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}global_store_dword v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}]{{$}}
; END.

define amdgpu_kernel void @k(ptr addrspace(1) %out0, ptr addrspace(1) readonly %buf1, ptr addrspace(1) readonly %buf2) {
entry:
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %i1 = load i32, ptr addrspace(1) %buf1, align 4
  %i2 = load i32, ptr addrspace(1) %buf1, align 4
  %cmp = icmp eq i32 %i2, 0
  %i3 = load float, ptr addrspace(1) %buf2, align 4
  %i4 = call i1 @llvm.is.fpclass.f32(float %i3, /* (pzero) */ i32 64)
  %cmp7 = xor i1 %cmp, %i4
  %conv8 = zext i1 %cmp7 to i32
  %add = add i32 %i1, %conv8
  %idxprom = zext i32 %i0 to i64
  %arrayidx9 = getelementptr [4 x i8], ptr addrspace(1) %out0, i64 %idxprom
  store i32 %add, ptr addrspace(1) %arrayidx9, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

declare i1 @llvm.is.fpclass.f32(float, i32 immarg)
