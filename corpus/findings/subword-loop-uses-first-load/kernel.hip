static __attribute__((device, always_inline)) inline void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

static __attribute__((device, noinline)) unsigned f0(_Float16 v0, _Float16* lds1) {
  __hip_atomic_fetch_max(lds1, v0, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  return 0u;
}

extern "C" __attribute__((global)) void k(_Float16* buf0, _Float16* out2) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  __attribute__((shared)) _Float16 lds1[1];
  if (t < 1) {
    lds1[0] = (_Float16)0.0f;
  }
  barrier();
  f0(buf0[t], lds1);
  barrier();
  if (t < 1) {
    out2[0] = lds1[0];
  }
}
