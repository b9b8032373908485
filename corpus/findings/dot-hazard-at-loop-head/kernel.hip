extern "C" __attribute__((global)) void k(unsigned* out, unsigned* in) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[t] = __builtin_amdgcn_wave_reduce_max_u32(__builtin_amdgcn_udot4(t, in[t], 0, false), 1);
}
