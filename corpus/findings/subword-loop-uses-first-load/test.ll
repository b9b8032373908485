; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 < %s | FileCheck %s

; atomic-expand causes a wrong result
; On 1 group of 64 threads with the inputs of main.hip, out2[0] is undefined, but should be (_Float16)10.0f (0x4900).

; CHECK-NOT: s_mov_b32 s{{[0-9]+}}, 0{{[[:space:]]+}}v_cmp_eq_u32_e{{32|64}} s[{{[0-9:]+}}], 0, v{{[0-9]+}}{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}s_swappc_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}]{{[[:space:]]+}}s_barrier{{[[:space:]]+}}s_and_saveexec_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}]{{[[:space:]]+}}s_cbranch_execz .LBB{{[0-9_]+}}{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, 0{{[[:space:]]+}}ds_read_u16 v{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}s_waitcnt lgkmcnt(0){{[[:space:]]+}}global_store_short v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}s_endpgm{{$}}
; CHECK-LABEL: {{^}}k:
; CHECK-NOT: s_mov_b32 s{{[0-9]+}}, 0{{[[:space:]]+}}v_cmp_eq_u32_e{{32|64}} s[{{[0-9:]+}}], 0, v{{[0-9]+}}{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}s_swappc_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}]{{[[:space:]]+}}s_barrier{{[[:space:]]+}}s_and_saveexec_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}]{{[[:space:]]+}}s_cbranch_execz .LBB{{[0-9_]+}}{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, 0{{[[:space:]]+}}ds_read_u16 v{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}s_waitcnt lgkmcnt(0){{[[:space:]]+}}global_store_short v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}s_endpgm{{$}}

@_ZZ1kE4lds1 = internal addrspace(3) global [1 x half] undef, align 2

define amdgpu_kernel void @k(ptr addrspace(1) readonly %buf0, ptr addrspace(1) %out2) {
entry:
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %cmp = icmp eq i32 %i0, 0
  fence syncscope("workgroup") release
  fence syncscope("workgroup") acquire
  %idxprom = zext i32 %i0 to i64
  %arrayidx = getelementptr [2 x i8], ptr addrspace(1) %buf0, i64 %idxprom
  %i1 = load half, ptr addrspace(1) %arrayidx, align 2
  call fastcc void @_ZL2f0DF16_PDF16_(half %i1)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br i1 %cmp, label %if.then4, label %if.end6

if.then4:
  %i2 = load half, ptr addrspace(3) @_ZZ1kE4lds1, align 2
  store half %i2, ptr addrspace(1) %out2, align 2
  br label %if.end6

if.end6:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

define internal fastcc void @_ZL2f0DF16_PDF16_(half %v0) {
entry:
  %i0 = atomicrmw fmax ptr addrspace(3) @_ZZ1kE4lds1, half %v0 syncscope("agent") monotonic, align 2
  ret void
}

declare void @llvm.amdgcn.s.barrier()
