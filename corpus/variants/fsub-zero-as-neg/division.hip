extern "C" __attribute__((global)) void k(float* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[t] = (0.0f - (float)t) / 2002.1267f;
}
