extern "C" __attribute__((global)) void k(unsigned* out0, unsigned* buf1, int* buf2) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  bool v2 = 0;
  for (unsigned i0 = 0;; i0++) {
    bool v1 = 0u == (unsigned)__builtin_amdgcn_readfirstlane(buf2[0]);
    if ((bool)buf1[0]) {
    } else {
      v2 = (bool)t;
    }
    if (v1) {
      break;
    }
  }
  out0[t] = (unsigned)v2;
}
