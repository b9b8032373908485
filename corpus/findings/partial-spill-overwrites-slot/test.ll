; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -O2 < %s | FileCheck %s

; greedy makes v_lshlrev_b64 give a wrong high half
; On 1 group of 64 threads with the inputs of main.hip, a 4-byte access out of bounds, at global address 0x680cffffff00.

; CHECK-NOT: s_addc_u32 s{{[0-9]+}}, s{{[0-9]+}}, _ZL2f0PDF16_PjS_S0_S0_S0_S0_S0_@rel32@hi+12{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}s_swappc_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}]{{[[:space:]]+}}buffer_load_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0{{.*}}{{[[:space:]]+}}buffer_load_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0 offset:4{{.*}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_add_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_addc_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, 0, v{{[0-9]+}}, vcc{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, 1{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}global_store_byte v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}s_waitcnt vmcnt(1){{[[:space:]]+}}v_lshlrev_b64 v[{{[0-9:]+}}], 2, v[{{[0-9:]+}}]{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}buffer_store_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0{{.*}}{{[[:space:]]+}}s_nop 0{{[[:space:]]+}}buffer_store_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0 offset:4{{.*}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_add_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_addc_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, v{{[0-9]+}}, v{{[0-9]+}}, vcc{{[[:space:]]+}}global_store_dword v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}global_store_dword v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}global_store_dword v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}v_add_u32_e{{32|64}} v{{[0-9]+}}, 0x600, v{{[0-9]+}}{{[[:space:]]+}}v_lshlrev_b64 v[{{[0-9:]+}}], 2, v[{{[0-9:]+}}]{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_add_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_addc_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, v{{[0-9]+}}, v{{[0-9]+}}, vcc{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}s_swappc_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}]{{[[:space:]]+}}buffer_store_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0 offset:16{{.*}}{{[[:space:]]+}}s_nop 0{{[[:space:]]+}}buffer_store_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0 offset:20{{.*}}{{[[:space:]]+}}buffer_store_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0 offset:8{{.*}}{{[[:space:]]+}}s_nop 0{{[[:space:]]+}}buffer_store_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0 offset:12{{.*}}{{[[:space:]]+}}buffer_load_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0{{.*}}{{[[:space:]]+}}buffer_load_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0 offset:4{{.*}}{{[[:space:]]+}}s_mov_b64 s[{{[0-9:]+}}], exec{{[[:space:]]+}}global_store_byte v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}global_store_dword v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}global_store_dword v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}global_store_dword v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}global_load_dwordx4 v[{{[0-9:]+}}], v{{[0-9]+}}, s[{{[0-9:]+}}] offset:16{{[[:space:]]+}}global_load_dwordx4 v[{{[0-9:]+}}], v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}global_load_dword v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}s_waitcnt vmcnt(8){{[[:space:]]+}}v_lshrrev_b32_e{{32|64}} v{{[0-9]+}}, 5, v{{[0-9]+}}{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}{{.+}}{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_cmp_eq_u64_e{{32|64}} vcc, s[{{[0-9:]+}}], v[{{[0-9:]+}}]{{[[:space:]]+}}v_cmp_eq_u64_e{{32|64}} s[{{[0-9:]+}}], s[{{[0-9:]+}}], v[{{[0-9:]+}}]{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}s_and_b64 s[{{[0-9:]+}}], vcc, s[{{[0-9:]+}}]{{[[:space:]]+}}v_cmp_eq_u64_e{{32|64}} vcc, s[{{[0-9:]+}}], v[{{[0-9:]+}}]{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_cmp_eq_u64_e{{32|64}} s[{{[0-9:]+}}], s[{{[0-9:]+}}], v[{{[0-9:]+}}]{{[[:space:]]+}}s_and_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}], vcc{{[[:space:]]+}}s_and_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}], s[{{[0-9:]+}}]{{[[:space:]]+}}s_and_saveexec_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}]{{[[:space:]]+}}s_nop 0{{[[:space:]]+}}image_atomic_dec v{{[0-9]+}}, v[{{[0-9:]+}}], s[{{[0-9:]+}}] dmask:0x1 unorm{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}s_xor_b64 exec, exec, s[{{[0-9:]+}}]{{[[:space:]]+}}s_cbranch_execnz .LBB{{[0-9_]+}}{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}s_mov_b64 exec, s[{{[0-9:]+}}]{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, 0{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}global_store_dword v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}s_swappc_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}]{{[[:space:]]+}}buffer_load_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0 offset:16{{.*}}{{[[:space:]]+}}buffer_load_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0 offset:20{{.*}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}global_store_byte v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}global_store_dword v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}buffer_load_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0 offset:8{{.*}}{{[[:space:]]+}}s_nop 0{{[[:space:]]+}}buffer_load_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0 offset:12{{.*}}{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}global_store_dword v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}global_store_dword v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}buffer_load_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0{{.*}}{{[[:space:]]+}}s_nop 0{{[[:space:]]+}}buffer_load_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0 offset:4{{.*}}{{[[:space:]]+}}global_load_dword v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}s_waitcnt vmcnt(1){{[[:space:]]+}}v_lshlrev_b64 v[{{[0-9:]+}}], 3, v[{{[0-9:]+}}]{{[[:space:]]+}}v_add_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_addc_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, v{{[0-9]+}}, v{{[0-9]+}}, vcc{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}v_lshlrev_b64 v[{{[0-9:]+}}], 2, v[{{[0-9:]+}}]{{[[:space:]]+}}v_add_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_addc_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, v{{[0-9]+}}, v{{[0-9]+}}, vcc{{[[:space:]]+}}global_store_dword v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}global_store_dwordx2 v[{{[0-9:]+}}], v[{{[0-9:]+}}], off{{[[:space:]]+}}global_store_dword v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}global_store_dword v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}global_load_dword v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}v_lshlrev_b64 v[{{[0-9:]+}}], 2, v[{{[0-9:]+}}]{{[[:space:]]+}}v_add_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_addc_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, v{{[0-9]+}}, v{{[0-9]+}}, vcc{{[[:space:]]+}}global_store_dword v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}s_endpgm{{$}}
; CHECK-LABEL: {{^}}k:
; CHECK-NOT: s_addc_u32 s{{[0-9]+}}, s{{[0-9]+}}, _ZL2f0PDF16_PjS_S0_S0_S0_S0_S0_@rel32@hi+12{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}s_swappc_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}]{{[[:space:]]+}}buffer_load_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0{{.*}}{{[[:space:]]+}}buffer_load_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0 offset:4{{.*}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_add_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_addc_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, 0, v{{[0-9]+}}, vcc{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, 1{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}global_store_byte v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}s_waitcnt vmcnt(1){{[[:space:]]+}}v_lshlrev_b64 v[{{[0-9:]+}}], 2, v[{{[0-9:]+}}]{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}buffer_store_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0{{.*}}{{[[:space:]]+}}s_nop 0{{[[:space:]]+}}buffer_store_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0 offset:4{{.*}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_add_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_addc_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, v{{[0-9]+}}, v{{[0-9]+}}, vcc{{[[:space:]]+}}global_store_dword v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}global_store_dword v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}global_store_dword v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}v_add_u32_e{{32|64}} v{{[0-9]+}}, 0x600, v{{[0-9]+}}{{[[:space:]]+}}v_lshlrev_b64 v[{{[0-9:]+}}], 2, v[{{[0-9:]+}}]{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_add_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_addc_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, v{{[0-9]+}}, v{{[0-9]+}}, vcc{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}s_swappc_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}]{{[[:space:]]+}}buffer_store_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0 offset:16{{.*}}{{[[:space:]]+}}s_nop 0{{[[:space:]]+}}buffer_store_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0 offset:20{{.*}}{{[[:space:]]+}}buffer_store_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0 offset:8{{.*}}{{[[:space:]]+}}s_nop 0{{[[:space:]]+}}buffer_store_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0 offset:12{{.*}}{{[[:space:]]+}}buffer_load_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0{{.*}}{{[[:space:]]+}}buffer_load_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0 offset:4{{.*}}{{[[:space:]]+}}s_mov_b64 s[{{[0-9:]+}}], exec{{[[:space:]]+}}global_store_byte v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}global_store_dword v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}global_store_dword v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}global_store_dword v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}global_load_dwordx4 v[{{[0-9:]+}}], v{{[0-9]+}}, s[{{[0-9:]+}}] offset:16{{[[:space:]]+}}global_load_dwordx4 v[{{[0-9:]+}}], v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}global_load_dword v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}s_waitcnt vmcnt(8){{[[:space:]]+}}v_lshrrev_b32_e{{32|64}} v{{[0-9]+}}, 5, v{{[0-9]+}}{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}{{.+}}{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_cmp_eq_u64_e{{32|64}} vcc, s[{{[0-9:]+}}], v[{{[0-9:]+}}]{{[[:space:]]+}}v_cmp_eq_u64_e{{32|64}} s[{{[0-9:]+}}], s[{{[0-9:]+}}], v[{{[0-9:]+}}]{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}s_and_b64 s[{{[0-9:]+}}], vcc, s[{{[0-9:]+}}]{{[[:space:]]+}}v_cmp_eq_u64_e{{32|64}} vcc, s[{{[0-9:]+}}], v[{{[0-9:]+}}]{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_readfirstlane_b32 s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_cmp_eq_u64_e{{32|64}} s[{{[0-9:]+}}], s[{{[0-9:]+}}], v[{{[0-9:]+}}]{{[[:space:]]+}}s_and_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}], vcc{{[[:space:]]+}}s_and_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}], s[{{[0-9:]+}}]{{[[:space:]]+}}s_and_saveexec_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}]{{[[:space:]]+}}s_nop 0{{[[:space:]]+}}image_atomic_dec v{{[0-9]+}}, v[{{[0-9:]+}}], s[{{[0-9:]+}}] dmask:0x1 unorm{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}s_xor_b64 exec, exec, s[{{[0-9:]+}}]{{[[:space:]]+}}s_cbranch_execnz .LBB{{[0-9_]+}}{{[[:space:]]+}}{{.+}}{{[[:space:]]+}}s_mov_b64 exec, s[{{[0-9:]+}}]{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, 0{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}global_store_dword v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}s_swappc_b64 s[{{[0-9:]+}}], s[{{[0-9:]+}}]{{[[:space:]]+}}buffer_load_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0 offset:16{{.*}}{{[[:space:]]+}}buffer_load_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0 offset:20{{.*}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}global_store_byte v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}global_store_dword v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}buffer_load_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0 offset:8{{.*}}{{[[:space:]]+}}s_nop 0{{[[:space:]]+}}buffer_load_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0 offset:12{{.*}}{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}global_store_dword v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}global_store_dword v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}buffer_load_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0{{.*}}{{[[:space:]]+}}s_nop 0{{[[:space:]]+}}buffer_load_dword v{{[0-9]+}}, off, s[{{[0-9:]+}}], 0 offset:4{{.*}}{{[[:space:]]+}}global_load_dword v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}s_waitcnt vmcnt(1){{[[:space:]]+}}v_lshlrev_b64 v[{{[0-9:]+}}], 3, v[{{[0-9:]+}}]{{[[:space:]]+}}v_add_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_addc_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, v{{[0-9]+}}, v{{[0-9]+}}, vcc{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}v_lshlrev_b64 v[{{[0-9:]+}}], 2, v[{{[0-9:]+}}]{{[[:space:]]+}}v_add_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_addc_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, v{{[0-9]+}}, v{{[0-9]+}}, vcc{{[[:space:]]+}}global_store_dword v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}global_store_dwordx2 v[{{[0-9:]+}}], v[{{[0-9:]+}}], off{{[[:space:]]+}}global_store_dword v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}global_store_dword v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}global_load_dword v{{[0-9]+}}, v{{[0-9]+}}, s[{{[0-9:]+}}]{{[[:space:]]+}}v_mov_b32_e{{32|64}} v{{[0-9]+}}, s{{[0-9]+}}{{[[:space:]]+}}s_waitcnt vmcnt(0){{[[:space:]]+}}v_lshlrev_b64 v[{{[0-9:]+}}], 2, v[{{[0-9:]+}}]{{[[:space:]]+}}v_add_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, s{{[0-9]+}}, v{{[0-9]+}}{{[[:space:]]+}}v_addc_co_u32_e{{32|64}} v{{[0-9]+}}, vcc, v{{[0-9]+}}, v{{[0-9]+}}, vcc{{[[:space:]]+}}global_store_dword v[{{[0-9:]+}}], v{{[0-9]+}}, off{{[[:space:]]+}}s_endpgm{{$}}

define amdgpu_kernel void @k(ptr addrspace(1) %buf0, ptr addrspace(1) %buf2, ptr addrspace(1) %out3, ptr addrspace(1) %out4, ptr addrspace(1) %out5, ptr addrspace(1) %out6, ptr addrspace(1) %out7, ptr addrspace(1) readonly %buf8, ptr addrspace(1) readonly %buf9, ptr addrspace(1) readonly %buf10, ptr addrspace(1) %buf11, ptr addrspace(1) %buf12, ptr addrspace(1) %buf13, ptr addrspace(1) readonly %buf14, ptr addrspace(1) %buf15, ptr addrspace(1) %buf16, ptr addrspace(1) readonly %buf17, ptr addrspace(1) readonly %buf18, ptr addrspace(1) readonly %buf19, ptr addrspace(1) readonly %images) #0 {
entry:
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %i1 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl i32 %i1, 6
  %add = add i32 %mul, %i0
  %idxprom = zext i32 %i0 to i64
  %arrayidx = getelementptr inbounds [4 x i8], ptr addrspace(1) %buf0, i64 %idxprom
  store i32 0, ptr addrspace(1) %arrayidx, align 4
  call void @llvm.amdgcn.s.barrier()
  %arrayidx22 = getelementptr inbounds [4 x i8], ptr addrspace(1) %buf17, i64 %idxprom
  %i2 = load i32, ptr addrspace(1) %arrayidx22, align 4
  %i3 = load i32, ptr addrspace(1) %buf10, align 4
  %tobool.not = icmp eq i32 %i3, 0
  br i1 %tobool.not, label %cond.false, label %cond.true

cond.true:
  %i4 = icmp eq i32 %i0, 0
  %idxprom26 = zext i32 %add to i64
  %arrayidx27 = getelementptr inbounds [4 x i8], ptr addrspace(1) %buf8, i64 %idxprom26
  %i5 = load i32, ptr addrspace(1) %arrayidx27, align 4
  %i6 = and i32 %i5, 1
  %and = select i1 %i4, i32 %i6, i32 0
  br label %cond.end

cond.false:
  %idxprom28 = zext i32 %add to i64
  %arrayidx29 = getelementptr inbounds [4 x i8], ptr addrspace(1) %buf9, i64 %idxprom28
  %i7 = load i32, ptr addrspace(1) %arrayidx29, align 4
  br label %cond.end

cond.end:
  %idxprom3.i.pre-phi = phi i64 [ %idxprom28, %cond.false ], [ %idxprom26, %cond.true ]
  %cond = phi i32 [ %i7, %cond.false ], [ %and, %cond.true ]
  %idxprom23 = zext i32 %i2 to i64
  %arrayidx24 = getelementptr inbounds [4 x i8], ptr addrspace(1) %buf0, i64 %idxprom23
  %i8 = ptrtoint ptr addrspace(1) %buf16 to i64
  %i9 = inttoptr i64 %i8 to ptr
  %i10 = ptrtoint ptr addrspace(1) %buf15 to i64
  %i11 = inttoptr i64 %i10 to ptr
  %i12 = ptrtoint ptr addrspace(1) %buf13 to i64
  %i13 = inttoptr i64 %i12 to ptr
  %i14 = ptrtoint ptr addrspace(1) %buf12 to i64
  %i15 = inttoptr i64 %i14 to ptr
  %i16 = ptrtoint ptr addrspace(1) %buf11 to i64
  %i17 = inttoptr i64 %i16 to ptr
  %i18 = ptrtoint ptr addrspace(1) %out4 to i64
  %i19 = inttoptr i64 %i18 to ptr
  %i20 = addrspacecast ptr addrspace(1) %out3 to ptr
  %i21 = ptrtoint ptr addrspace(1) %buf2 to i64
  %i22 = inttoptr i64 %i21 to ptr
  store i32 %cond, ptr addrspace(1) %arrayidx24, align 4
  %arrayidx.i = getelementptr inbounds [4 x i8], ptr addrspace(1) %out3, i64 %idxprom
  store i32 0, ptr addrspace(1) %arrayidx.i, align 4
  call fastcc void @_ZL2f0PDF16_PjS_S0_S0_S0_S0_S0_(ptr readonly %i22, ptr %i20, ptr %i19, ptr readonly %i17, ptr readonly %i15, ptr readonly %i13, ptr readonly %i11, ptr readonly %i9)
  %arrayidx2.i = getelementptr inbounds i8, ptr addrspace(1) %out5, i64 %idxprom
  store i8 0, ptr addrspace(1) %arrayidx2.i, align 1
  %arrayidx4.i = getelementptr inbounds [4 x i8], ptr addrspace(1) %out3, i64 %idxprom3.i.pre-phi
  store i32 0, ptr addrspace(1) %arrayidx4.i, align 4
  store i32 1, ptr addrspace(1) %arrayidx24, align 4
  %add6.i = add i32 %add, 1536
  %idxprom7.i = zext i32 %add6.i to i64
  %arrayidx8.i = getelementptr inbounds [4 x i8], ptr addrspace(1) %out3, i64 %idxprom7.i
  store i32 0, ptr addrspace(1) %arrayidx.i, align 4
  call fastcc void @_ZL2f0PDF16_PjS_S0_S0_S0_S0_S0_(ptr readonly %i22, ptr %i20, ptr %i19, ptr readonly %i17, ptr readonly %i15, ptr readonly %i13, ptr readonly %i11, ptr readonly %i9)
  store i8 0, ptr addrspace(1) %arrayidx2.i, align 1
  store i32 0, ptr addrspace(1) %arrayidx4.i, align 4
  store i32 1, ptr addrspace(1) %arrayidx24, align 4
  store i32 0, ptr addrspace(1) %arrayidx8.i, align 4
  %arrayidx33 = getelementptr inbounds [4 x i8], ptr addrspace(1) %buf18, i64 %idxprom
  %i23 = load i32, ptr addrspace(1) %arrayidx33, align 4
  %div90 = lshr i32 %add, 5
  %i24 = load <8 x i32>, ptr addrspace(1) %images, align 32
  %call35 = call i32 @llvm.amdgcn.image.atomic.dec.2d.i32.i32(i32 0, i32 %i23, i32 %div90, <8 x i32> %i24, i32 0, i32 0)
  store i32 0, ptr addrspace(1) %arrayidx.i, align 4
  call fastcc void @_ZL2f0PDF16_PjS_S0_S0_S0_S0_S0_(ptr readonly %i22, ptr %i20, ptr %i19, ptr readonly %i17, ptr readonly %i15, ptr readonly %i13, ptr readonly %i11, ptr readonly %i9)
  store i8 0, ptr addrspace(1) %arrayidx2.i, align 1
  store i32 0, ptr addrspace(1) %arrayidx4.i, align 4
  store i32 0, ptr addrspace(1) %arrayidx8.i, align 4
  store i32 0, ptr addrspace(1) %arrayidx.i, align 4
  %arrayidx40 = getelementptr inbounds [4 x i8], ptr addrspace(1) %buf14, i64 %idxprom
  %i25 = load i32, ptr addrspace(1) %arrayidx40, align 4
  %idxprom41 = zext i32 %i25 to i64
  %arrayidx42 = getelementptr inbounds [4 x i8], ptr addrspace(1) %out3, i64 %idxprom41
  store i32 0, ptr addrspace(1) %arrayidx42, align 4
  %arrayidx44 = getelementptr inbounds [8 x i8], ptr addrspace(1) %out7, i64 %idxprom3.i.pre-phi
  store i64 0, ptr addrspace(1) %arrayidx44, align 8
  %arrayidx46 = getelementptr inbounds [4 x i8], ptr addrspace(1) %out6, i64 %idxprom
  store i32 0, ptr addrspace(1) %arrayidx46, align 4
  store i32 0, ptr addrspace(1) %arrayidx.i, align 4
  %arrayidx50 = getelementptr inbounds [4 x i8], ptr addrspace(1) %buf19, i64 %idxprom
  %i26 = load i32, ptr addrspace(1) %arrayidx50, align 4
  %idxprom51 = zext i32 %i26 to i64
  %arrayidx52 = getelementptr inbounds [4 x i8], ptr addrspace(1) %out3, i64 %idxprom51
  store i32 0, ptr addrspace(1) %arrayidx52, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

declare i32 @llvm.amdgcn.workgroup.id.x()

declare i32 @llvm.amdgcn.image.atomic.dec.2d.i32.i32(i32, i32, i32, <8 x i32>, i32 immarg, i32 immarg)

declare void @llvm.amdgcn.s.barrier()

define internal fastcc void @_ZL2f0PDF16_PjS_S0_S0_S0_S0_S0_(ptr readonly %buf2, ptr %out3, ptr %out4, ptr readonly %buf11, ptr readonly %buf12, ptr readonly %buf13, ptr readonly %buf15, ptr readonly %buf16) #4 {
entry:
  %i0 = call i32 @llvm.amdgcn.workitem.id.x()
  %idxprom = zext i32 %i0 to i64
  %arrayidx = getelementptr inbounds [4 x i8], ptr %buf11, i64 %idxprom
  %i1 = load i32, ptr %arrayidx, align 4
  %idxprom1 = zext i32 %i1 to i64
  %arrayidx2 = getelementptr inbounds [4 x i8], ptr %out3, i64 %idxprom1
  store i32 0, ptr %arrayidx2, align 4
  %arrayidx4 = getelementptr inbounds [4 x i8], ptr %buf12, i64 %idxprom
  %i2 = load i32, ptr %arrayidx4, align 4
  %idxprom5 = zext i32 %i2 to i64
  %arrayidx6 = getelementptr inbounds [2 x i8], ptr %out4, i64 %idxprom5
  store half 0.000000e+00, ptr %arrayidx6, align 2
  %i3 = load i32, ptr %buf15, align 4
  %idxprom8 = zext i32 %i3 to i64
  %arrayidx9 = getelementptr inbounds [2 x i8], ptr %buf2, i64 %idxprom8
  %i4 = getelementptr inbounds i8, ptr %arrayidx9, i64 4
  %vecext = load half, ptr %i4, align 4
  %arrayidx11 = getelementptr inbounds [4 x i8], ptr %buf16, i64 %idxprom
  %i5 = load i32, ptr %arrayidx11, align 4
  %idxprom12 = zext i32 %i5 to i64
  %arrayidx13 = getelementptr inbounds [2 x i8], ptr %out4, i64 %idxprom12
  store half %vecext, ptr %arrayidx13, align 2
  %arrayidx15 = getelementptr inbounds [4 x i8], ptr %buf13, i64 %idxprom
  %i6 = load i32, ptr %arrayidx15, align 4
  %idxprom16 = zext i32 %i6 to i64
  %arrayidx17 = getelementptr inbounds [2 x i8], ptr %out4, i64 %idxprom16
  store half 0.000000e+00, ptr %arrayidx17, align 2
  ret void
}

attributes #0 = { convergent "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "amdgpu-waves-per-eu"="8,10" }
attributes #4 = { noinline "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "amdgpu-waves-per-eu"="8,10" }
