// A wait must follow buffer_wbl2, or the host may see out[1] before the payload. It is dropped when
// nothing else is outstanding.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[2 + t] = in[t];
  unsigned seen = __hip_atomic_load(out, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT);
  __hip_atomic_store(out + 1, seen + 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_SYSTEM);
}
