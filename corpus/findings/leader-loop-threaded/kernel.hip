extern "C" __attribute__((global)) void k(unsigned* buf0) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  for (unsigned i0 = 0;; i0++) {
    unsigned v1 = 0u;
    if (t == 0) {
      v1 = buf0[0];
    }
    if ((unsigned)__builtin_amdgcn_readfirstlane((int)v1) >= 1) {
      break;
    }
    if (t == 0) {
      buf0[0] = 1u;
    }
  }
}
