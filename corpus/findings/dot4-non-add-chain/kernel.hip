extern "C" __attribute__((global)) void k(unsigned* buf0, unsigned* out1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out1[t] = (1u ^ ((t & 255) * (t & 255))) + (t & 255) * (buf0[0] & 255);
}
