extern "C" __attribute__((global)) void k(float* out0) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out0[t] = __builtin_fminf(0.0f, 0.0f - (float)t);
}
