extern "C" __attribute__((global)) void k(float* out0) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out0[t] = (float)t > -0.0f ? (float)t : -0.0f;
}
