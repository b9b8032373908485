extern "C" __attribute__((global)) void k(unsigned long long* buf0, unsigned long long* out1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out1[t] = (buf0[t] & 0xffffff) * 0xffffff + 1;
}
