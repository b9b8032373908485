extern "C" __attribute__((global)) void k(double* out0, double* buf1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out0[t] = __builtin_fma(buf1[t], -0.0, 19.0);
}
