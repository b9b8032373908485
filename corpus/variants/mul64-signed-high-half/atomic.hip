extern "C" __attribute__((global)) void k(unsigned long* buf0, unsigned long* out1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out1[t] = __hip_atomic_fetch_sub(buf0, 0xffffffffUL, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
