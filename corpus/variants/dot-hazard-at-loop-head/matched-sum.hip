extern "C" __attribute__((global)) void k(unsigned* out, unsigned* in) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[t] = __builtin_amdgcn_wave_reduce_or_b32((t & 255) * (t & 255) + ((in[0] & 255) * (in[0] & 255) + in[0]), 1);
}
