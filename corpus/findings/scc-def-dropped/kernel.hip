extern "C" __attribute__((global)) void k(
    double* buf0, unsigned* buf1, double* buf2, unsigned* out3,
    unsigned* buf4) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  buf2[t] = 0.0;
  bool v0 = 0.0 >= buf0[0];
  unsigned v1 = v0 ? buf1[1] : buf4[0];
  if (!v0) {
    out3[0] = 0u;
  }
  out3[t] = v1;
}
