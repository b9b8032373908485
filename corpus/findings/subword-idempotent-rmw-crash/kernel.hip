extern "C" __attribute__((global)) void k(unsigned char* buf0) {
  __hip_atomic_fetch_max(buf0, (unsigned char)0, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
}
