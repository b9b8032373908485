extern "C" __attribute__((global)) void k(unsigned* buf0, int* buf1, unsigned* out2) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out2[t] = (buf0[t] << 8) | (unsigned)(buf1[0] >> 24);
}
