extern "C" __attribute__((global)) void k(double* out, double* in) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[t] = in[t] != in[t] ? in[t] : __builtin_fmin(in[t] - __builtin_floor(in[t]), 0x1.fffffffffffffp-1);
}
