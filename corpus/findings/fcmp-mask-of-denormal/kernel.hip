extern "C" __attribute__((global)) void k(unsigned long long* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[t] = __builtin_amdgcn_fcmpf(0.0f, -1e-38f, 4);
}
