	.amdgcn_target "amdgcn-amd-amdhsa-unknown-gfx1200"
	.amdhsa_code_object_version 6
	.text
	.protected	k                       ; -- Begin function k
	.globl	k
	.p2align	8
	.type	k,@function
k:                                      ; @k
	.cfi_startproc
; %bb.0:
	.cfi_escape 0x0f, 0x04, 0x30, 0x36, 0xe9, 0x02 ; CFA is 0 in private_wave aspace
	.cfi_undefined 16
	v_cmp_ne_u32_e32 vcc_lo, 0, v0
	s_mov_b32 s7, exec_lo
	v_add_nc_u32_e32 v1, vcc_lo, v0
	s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)
	v_readfirstlane_b32 s2, v1
	v_cmp_eq_u32_e64 s6, s2, v1
	v_cmpx_ne_u32_e32 s2, v1
	s_cbranch_execz .LBB0_14
; %bb.1:
	v_readfirstlane_b32 s2, v1
	s_mov_b32 s8, exec_lo
	s_wait_alu depctr_va_sdst(0)
	v_cmp_eq_u32_e32 vcc_lo, s2, v1
	v_cmpx_ne_u32_e32 s2, v1
	s_cbranch_execz .LBB0_13
; %bb.2:
	v_readfirstlane_b32 s3, v1
	s_mov_b32 s9, exec_lo
	s_wait_alu depctr_va_sdst(0)
	v_cmp_eq_u32_e64 s2, s3, v1
	v_cmpx_ne_u32_e32 s3, v1
	s_cbranch_execz .LBB0_12
; %bb.3:
	v_readfirstlane_b32 s4, v1
	s_mov_b32 s10, exec_lo
	v_cmp_eq_u32_e64 s3, s4, v1
	v_cmpx_ne_u32_e32 s4, v1
	s_cbranch_execz .LBB0_11
; %bb.4:
	v_readfirstlane_b32 s5, v1
	s_mov_b32 s11, exec_lo
	s_wait_alu depctr_va_sdst(0)
	v_cmp_eq_u32_e64 s4, s5, v1
	v_cmpx_ne_u32_e32 s5, v1
	s_cbranch_execz .LBB0_10
; %bb.5:
	v_readfirstlane_b32 s5, v1
	s_mov_b32 s13, exec_lo
	s_wait_alu depctr_va_sdst(0)
	v_cmp_eq_u32_e64 s12, s5, v1
	v_cmpx_ne_u32_e32 s5, v1
	s_cbranch_execz .LBB0_9
; %bb.6:
	v_readfirstlane_b32 s5, v1
	s_mov_b32 s15, exec_lo
	s_wait_alu depctr_va_sdst(0)
	v_cmp_eq_u32_e64 s14, s5, v1
	v_cmpx_ne_u32_e32 s5, v1
	s_cbranch_execz .LBB0_8
; %bb.7:
	v_readfirstlane_b32 s5, v1
	s_and_not1_b32 s14, s14, exec_lo
	s_wait_alu depctr_va_sdst(0)
	v_cmp_eq_u32_e64 s5, s5, v1
	s_and_b32 s5, s5, exec_lo
	s_wait_alu depctr_sa_sdst(0)
	s_or_b32 s14, s14, s5
.LBB0_8:                                ; %Flow13
	s_or_b32 exec_lo, exec_lo, s15
	s_delay_alu instid0(SALU_CYCLE_1)
	s_and_not1_b32 s5, s12, exec_lo
	s_and_b32 s12, s14, exec_lo
	s_wait_alu depctr_sa_sdst(0)
	s_or_b32 s12, s5, s12
.LBB0_9:                                ; %Flow12
	s_or_b32 exec_lo, exec_lo, s13
	s_delay_alu instid0(SALU_CYCLE_1)
	s_and_not1_b32 s4, s4, exec_lo
	s_and_b32 s5, s12, exec_lo
	s_wait_alu depctr_sa_sdst(0)
	s_or_b32 s4, s4, s5
.LBB0_10:                               ; %Flow11
	s_or_b32 exec_lo, exec_lo, s11
	s_delay_alu instid0(SALU_CYCLE_1)
	s_and_not1_b32 s3, s3, exec_lo
	s_wait_alu depctr_sa_sdst(0)
	s_and_b32 s4, s4, exec_lo
	s_wait_alu depctr_sa_sdst(0)
	s_or_b32 s3, s3, s4
.LBB0_11:                               ; %Flow10
	s_or_b32 exec_lo, exec_lo, s10
	s_delay_alu instid0(SALU_CYCLE_1)
	s_and_not1_b32 s2, s2, exec_lo
	s_wait_alu depctr_sa_sdst(0)
	s_and_b32 s3, s3, exec_lo
	s_wait_alu depctr_sa_sdst(0)
	s_or_b32 s2, s2, s3
.LBB0_12:                               ; %Flow9
	s_or_b32 exec_lo, exec_lo, s9
	s_delay_alu instid0(SALU_CYCLE_1)
	s_and_not1_b32 s3, vcc_lo, exec_lo
	s_wait_alu depctr_sa_sdst(0)
	s_and_b32 s2, s2, exec_lo
	s_wait_alu depctr_sa_sdst(0)
	s_or_b32 vcc_lo, s3, s2
.LBB0_13:                               ; %Flow8
	s_or_b32 exec_lo, exec_lo, s8
	s_delay_alu instid0(SALU_CYCLE_1)
	s_and_not1_b32 s2, s6, exec_lo
	s_and_b32 s3, vcc_lo, exec_lo
	s_wait_alu depctr_sa_sdst(0)
	s_or_b32 s6, s2, s3
.LBB0_14:                               ; %Flow
	s_or_b32 exec_lo, exec_lo, s7
	s_and_saveexec_b32 s2, s6
	s_cbranch_execz .LBB0_16
; %bb.15:
	s_load_b64 s[0:1], s[0:1], 0x0
	v_lshlrev_b32_e32 v1, 1, v0
	v_mov_b16_e32 v0.l, 0
	s_wait_kmcnt 0x0
	global_store_b16 v1, v0, s[0:1]
.LBB0_16:
	s_endpgm
.Lfunc_end0:
	.size	k, .Lfunc_end0-k
	.cfi_endproc
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel k
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 8
		.amdhsa_user_sgpr_count 2
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_wavefront_size32 1
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_enable_private_segment 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 2
		.amdhsa_next_free_sgpr 16
		.amdhsa_reserve_vcc 1
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_fp16_overflow 0
		.amdhsa_workgroup_processor_mode 1
		.amdhsa_memory_ordered 1
		.amdhsa_forward_progress 1
		.amdhsa_inst_pref_size ((instprefsize(.Lfunc_end0-k)<<4)&4080)>>4
		.amdhsa_round_robin_scheduling 0
		.amdhsa_exception_fp_ieee_invalid_op 0
		.amdhsa_exception_fp_denorm_src 0
		.amdhsa_exception_fp_ieee_div_zero 0
		.amdhsa_exception_fp_ieee_overflow 0
		.amdhsa_exception_fp_ieee_underflow 0
		.amdhsa_exception_fp_ieee_inexact 0
		.amdhsa_exception_int_div_zero 0
	.end_amdhsa_kernel
	.text
                                        ; -- End function
	.set .Lk.num_vgpr, 2
	.set .Lk.num_agpr, 0
	.set .Lk.numbered_sgpr, 16
	.set .Lk.num_named_barrier, 0
	.set .Lk.private_seg_size, 0
	.set .Lk.uses_vcc, 1
	.set .Lk.uses_flat_scratch, 0
	.set .Lk.has_dyn_sized_stack, 0
	.set .Lk.has_recursion, 0
	.set .Lk.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 432
; TotalNumSgprs: 18
; NumVgprs: 2
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 0
; VGPRBlocks: 0
; NumSGPRsForWavesPerEU: 18
; NumVGPRsForWavesPerEU: 2
; Occupancy: 16
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 2
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
	.text
	.p2alignl 7, 3214868480
	.fill 96, 4, 3214868480
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 0
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 0
	.set amdgpu.max_num_named_barrier, 0
	.text
	.type	__hip_cuid_,@object             ; @__hip_cuid_
	.section	.bss,"aw",@nobits
	.globl	__hip_cuid_
__hip_cuid_:
	.byte	0                               ; 0x0
	.size	__hip_cuid_, 1

	.ident	"clang version 23.1.3 (https://github.com/conda-forge/clangdev-feedstock 846d5eb2556c29463558d2bae20a3ef40192f71e)"
	.section	".note.GNU-stack","",@progbits
	.addrsig
	.addrsig_sym __hip_cuid_
	.amdgpu_metadata
---
amdhsa.kernels:
  - .args:
      - .address_space:  global
        .offset:         0
        .size:           8
        .value_kind:     global_buffer
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 8
    .max_flat_workgroup_size: 1024
    .name:           k
    .private_segment_fixed_size: 0
    .sgpr_count:     18
    .sgpr_spill_count: 0
    .symbol:         k.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: false
    .vgpr_count:     2
    .vgpr_spill_count: 0
    .wavefront_size: 32
    .workgroup_processor_mode: 1
amdhsa.target:   amdgcn-amd-amdhsa-unknown-gfx1200
amdhsa.version:
  - 1
  - 2
...

	.end_amdgpu_metadata
