extern "C" __attribute__((global)) void k(float* buf0, unsigned long long* out1, unsigned* buf2) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned long long v2 = 0;
  for (unsigned i0 = 0;; i0++) {
    for (unsigned i1 = 0; i1 < 8; i1++) {
      v2 = __builtin_amdgcn_ballot_w64(true);
      __hip_atomic_fetch_max(buf0, 0.0f, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
      if ((bool)t) {
        break;
      }
    }
    out1[t] = v2;
    if ((bool)buf2[0]) {
      break;
    }
  }
}
