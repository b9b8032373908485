// Adding 1.0 to 2^24 changes nothing, in any order. The back end adds 64.0 once, with no fast-math
// flag.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  __hip_atomic_fetch_add((float*)out, ((const float*)in)[0], __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
