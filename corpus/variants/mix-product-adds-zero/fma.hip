extern "C" __attribute__((global)) void k(_Float16* out, float* in) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[t] = (_Float16)__builtin_fmaf(in[t], in[t + 1], -0.0f);
}
