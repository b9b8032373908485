.text
.p2align 8
.type k,@function
k:
.if SETS_UP_SCRATCH
  s_add_u32 flat_scratch_lo, s6, s9
  s_addc_u32 flat_scratch_hi, s7, 0
  s_add_u32 s0, s0, s9
  s_addc_u32 s1, s1, 0
.else
  s_mov_b64 s[4:5], s[0:1]
.endif
  s_load_dwordx2 s[8:9], s[4:5], 0
  v_lshlrev_b32 v15, 2, v0
  s_waitcnt lgkmcnt(0)
  s_nop 4
BODY
  s_endpgm
.size k, . - k

.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_group_segment_fixed_size 1024
  .amdhsa_private_segment_fixed_size 64
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  SCRATCH_DIRECTIVES
  .amdhsa_float_denorm_mode_32 3
  .amdhsa_next_free_vgpr 16
  .amdhsa_next_free_sgpr 24
  ACCUM_OFFSET
.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .args: [{ .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global }]
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 1024
    .private_segment_fixed_size: 64
    .max_flat_workgroup_size: 64
    .wavefront_size: LANES
    .sgpr_count: 32
    .vgpr_count: 16
.end_amdgpu_metadata
