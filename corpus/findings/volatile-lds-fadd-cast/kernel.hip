extern "C" __attribute__((global)) void k() {
  __attribute__((shared)) float sum;
  __hip_atomic_fetch_add((volatile float*)&sum, 1.0f, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
