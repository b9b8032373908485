static __attribute__((device, always_inline)) inline void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

extern "C" __attribute__((global)) void k(unsigned* buf0, float* out2, unsigned* buf3) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  __attribute__((shared)) unsigned lds1[1];
  unsigned v0 = 0;
  if (t < 1) {
    lds1[0] = 0u;
  }
  barrier();
  if ((bool)buf3[t]) {
    while (!__hip_atomic_fetch_add(lds1, 0u, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)) {}
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
    v0 = buf0[0];
  }
  if (t == 0) {
    buf0[0] = 0u;
    __hip_atomic_fetch_add(lds1, 1u, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
  }
  out2[t] = __builtin_bit_cast(float, v0);
}
