extern "C" __attribute__((global)) void k(unsigned long long* buf0, unsigned* out1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  bool v1 = 0;
  unsigned i0 = 0, n0 = t;
  do {
    v1 = __builtin_amdgcn_uicmp((unsigned)(0x8000000000000000ULL < buf0[i0]), 0u, 33) == 0;
  } while (++i0 < n0);
  out1[t] = (unsigned)(__builtin_amdgcn_uicmp((unsigned)v1, 0u, 33) != 0);
}
