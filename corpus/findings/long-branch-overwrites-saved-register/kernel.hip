static __attribute__((device)) unsigned f0(
    int* buf0, unsigned* out1, unsigned long long* out2, unsigned* out3,
    unsigned long long* buf4, unsigned* buf5) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned group = __builtin_amdgcn_workgroup_id_x();
  unsigned g = group * 32 + t;
  if ((bool)t) {
    unsigned v0 = 0u;
    unsigned v1 = 0u;
    unsigned long long v2 = (unsigned long long)buf0[group] + buf4[0];
    out1[g] = 0u;
    return 0u;
  }
  out3[0] = 0u;
  out2[0] = 0ULL;
  return buf5[0];
}

extern "C" __attribute__((global)) void k(
    int* buf0, unsigned* out1, unsigned long long* out2, unsigned* out3,
    unsigned long long* buf4, unsigned* buf5) {
  f0(buf0, out1, out2, out3, buf4, buf5);
}
