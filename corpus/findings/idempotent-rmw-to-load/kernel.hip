extern "C" __attribute__((global)) void k(short* buf0) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  __hip_atomic_fetch_or(&buf0[t], (short)0, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
