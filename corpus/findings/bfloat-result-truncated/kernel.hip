extern "C" __attribute__((global)) void k(__bf16* sum, const __bf16* in) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  __hip_atomic_fetch_add(&sum[t], in[t], __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
