extern "C" __attribute__((global)) void k(unsigned* buf0, int* out1, unsigned long long* out2, unsigned* buf3) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned long long v1 = 0;
  if ((bool)buf3[t]) {
    out1[0] = 0;
  }
  for (unsigned i0 = 0, n0 = buf0[buf0[4] & 63] & 3; i0 < n0; i0++) {
    v1 = __builtin_amdgcn_uicmp((unsigned)(buf0[i0] < buf0[buf0[4] & 63]), 0u, 33);
  }
  out2[t] = v1;
}
