// The acquire invalidates L0 and then L1, so another wave can refill L0 from the stale L1 in between.
// buffer_gl1_inv should come first.
extern "C" __attribute__((global)) void k(unsigned* flag, unsigned* data, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  if (__builtin_amdgcn_workgroup_id_x() == 0) {
    if (t == 0) { data[0] = 7; __hip_atomic_store(flag, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT); }
  } else {
    while (!__hip_atomic_load(flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT)) {}
    out[t] = data[t];
  }
}
