// Nothing waits for global_wb before the store that releases, so the host may see the flag before out[t].
// s_wait_storecnt 0 should come between them.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out, unsigned* flags) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[t] = in[t];
  unsigned seen = __hip_atomic_fetch_add(flags + t, 1, __ATOMIC_ACQ_REL, __HIP_MEMORY_SCOPE_AGENT);
  __hip_atomic_store(flags + 32 + t, seen + 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_SYSTEM);
}
