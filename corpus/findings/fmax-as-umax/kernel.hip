extern "C" __attribute__((global)) void k(float* buf0) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  __hip_atomic_fetch_max(&buf0[t], -1.0f, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
