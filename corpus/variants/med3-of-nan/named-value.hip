extern "C" __attribute__((global)) void k(float* out, float* in) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  float x = in[t];
  out[t] = __builtin_fmaxf(__builtin_fminf(x, 7.0f), __builtin_fminf(__builtin_fmaxf(x, 7.0f), 0.0f));
}
