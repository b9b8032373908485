// The second wave must read 42. It reads out[0] through the scalar cache, which the acquire does
// not invalidate.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  __attribute__((shared)) unsigned ready;
  unsigned t = __builtin_amdgcn_workitem_id_x();
  if (t == 0) ready = 0;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  if (t >= 64) {
    unsigned zero = out[1];  // never written; pulls out[0]'s line into the scalar cache
    while (!__hip_atomic_fetch_max(&ready, zero, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP)) {}
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
    out[t] = out[0];
  }
  __builtin_amdgcn_wave_barrier();  // keeps the two branches in this order
  if (t == 0) {
    out[0] = in[0];
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __hip_atomic_fetch_add(&ready, 1u, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
  }
}
