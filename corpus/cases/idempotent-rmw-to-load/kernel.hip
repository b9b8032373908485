// A read-modify-write must take a place in the modification order, and this one becomes a load. No
// wrong value from that is known on GFX9.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[64 + t] = __hip_atomic_fetch_add(out + t, 0u, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT);
}
