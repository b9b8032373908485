extern "C" __attribute__((global)) void k(
    unsigned* buf0, _Float16* out2, int* out3, long long* out4,
    unsigned long long* out5, unsigned* out6, unsigned* buf7, int* buf8,
    unsigned* buf9, _Float16* buf10) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned own1[5] = {};
  ((bool)buf9[0] ? buf0 : own1)[buf8[0]] = 0u;
  out2[t] = buf10[0];
  out3[t] = 0;
  out4[t] = 1LL;
  out3[t] = 0;
  out5[buf7[t]] = 0ULL;
  out6[t] = own1[1];
  out6[t + 1280] = own1[3];
  out6[t + 1536] = own1[0];
}
