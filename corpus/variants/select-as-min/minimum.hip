extern "C" __attribute__((global)) void k(float* out, float* in) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[t] = in[t] < 0.0f ? in[t] : 0.0f;
}
