// The maximum of 1.0 and -2.0 is 1.0. The front end emits `atomicrmw umax` on the bits, so only the
// launch's `expect` can tell.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  __hip_atomic_fetch_max((float*)out + t, ((const float*)in)[t], __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
