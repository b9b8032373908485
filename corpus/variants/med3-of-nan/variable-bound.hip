extern "C" __attribute__((global)) void k(float* out, float* in) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[t] = __builtin_fmaxf(__builtin_fminf(in[t], 0.0f), __builtin_fminf(__builtin_fmaxf(in[t], 0.0f), in[1]));
}
