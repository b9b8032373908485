extern "C" __attribute__((global)) void k(unsigned long long* out0, short* buf1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out0[t] = __builtin_amdgcn_uicmp((unsigned)buf1[0], 0u, 33) | (unsigned long long)buf1[0];
}
