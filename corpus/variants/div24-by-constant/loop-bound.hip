extern "C" __attribute__((global)) void k(unsigned* out, unsigned* in) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  for (unsigned i = 0, n = (in[0] >> 8) % 6; i < n; i++) out[t] += in[i];
}
