extern "C" __attribute__((global)) void k(unsigned long long* out0, unsigned* buf1, unsigned* out2) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  bool v0 = buf1[0];
  unsigned long long v1 = __builtin_amdgcn_wave_reduce_xor_b64(0, 1);
  out0[t] = v0 ? v1 : 5;
  out2[t] = v0;
}
