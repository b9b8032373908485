extern "C" __attribute__((global)) void k(unsigned* buf0) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  for (unsigned i0 = 0, n0 = t; i0 < n0; i0++) {
    __hip_atomic_fetch_or(&buf0[t], 1u, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
  }
}
