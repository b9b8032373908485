extern "C" __attribute__((global)) void k(unsigned* out0, unsigned* buf1, unsigned* out2) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned group = __builtin_amdgcn_workgroup_id_x();
  unsigned g = group * 64 + t;
  bool v0 = group >= 1;
  out2[g] = (unsigned)__builtin_amdgcn_wave_reduce_and_b32(t, 1);
  out0[buf1[g] + g] = (unsigned)v0;
}
