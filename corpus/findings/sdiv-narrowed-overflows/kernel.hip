extern "C" __attribute__((global)) void k(long long* out0, int* buf1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out0[t] = -0x80000000LL / (long long)buf1[0];
}
