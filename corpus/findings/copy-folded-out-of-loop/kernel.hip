extern "C" __attribute__((global)) void k(int* out0, unsigned long long* out1, int* buf2) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned long long v1 = 0;
  for (unsigned i0 = 0, n0 = t % 6; i0 < n0; i0++) {
    v1 = (unsigned long long)i0;
    out0[t] = (int)i0;
    out0[t] = buf2[0];
  }
  out1[t] = v1 + 0xbf0701085b97527bULL;
}
