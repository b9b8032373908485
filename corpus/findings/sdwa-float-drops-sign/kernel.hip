extern "C" __attribute__((global)) void k(float* buf0, signed char* buf1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  __hip_atomic_fetch_max(&buf0[t], __builtin_bit_cast(float, buf1[0] / ((int)t | 1)), __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
