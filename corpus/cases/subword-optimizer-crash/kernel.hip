// The atomic optimizer cannot handle an 8- or 16-bit atomic with a uniform address and operand
// whose result is used.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned char step = (unsigned char)in[0];
  out[1 + t] = __hip_atomic_fetch_add((unsigned char*)out, step, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
