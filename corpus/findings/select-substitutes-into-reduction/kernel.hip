extern "C" __attribute__((global)) void k(unsigned* out0) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned v0 = 0;
  unsigned v2 = 0;
  if (t % 32 == 0) {
    v0 = 1u;
  }
  unsigned v1 = (unsigned)__builtin_amdgcn_wave_reduce_max_u32(v0, 0);
  if (t % 32 == 1) {
    v2 = v1;
  }
  out0[t] = v2;
}
