// With an infinite step, one lane sees 1.0 and the rest infinity. The combined atomic gives the
// first lane old + step * 0, which is NaN.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  float step = ((const float*)in)[0];
  ((float*)out)[1 + t] = __hip_atomic_fetch_add((float*)out, step, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
