extern "C" __attribute__((global)) void k(unsigned* out0) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out0[t] = (unsigned)__builtin_amdgcn_wave_reduce_xor_b32(1u, 0);
}
