extern "C" __attribute__((global)) void k(double* buf0) {
  __hip_atomic_fetch_add(buf0, 1825.591866222314, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
