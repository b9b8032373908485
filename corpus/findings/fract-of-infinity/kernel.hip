extern "C" __attribute__((global)) void k(float* buf0, float* out1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out1[t] = buf0[0] != buf0[0] ? buf0[0] : __builtin_fminf(buf0[0] - __builtin_floorf(buf0[0]), 0.99999994f);
}
