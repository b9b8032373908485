extern "C" __attribute__((global)) void k(unsigned long long* buf0, unsigned long long* out1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned i0 = 0;
  do {
    out1[t] = 0ULL;
    if ((bool)t) {
      break;
    }
    unsigned long long v1 = (unsigned long long)(0ULL >= buf0[0]);
    if (!(0ULL >= buf0[0])) {
      out1[0] = v1;
    }
    out1[0] = v1;
  } while (++i0 < 0);
}
