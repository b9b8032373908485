extern "C" __attribute__((global)) void k(float* out0, float* buf1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  float v0 = buf1[0] + 0.0f;
  out0[t] = __builtin_fminf(0.0f, v0);
}
