// The front end marks the release and acquire `one-as`, so nothing makes the payload in LDS land
// before the flag in global memory.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  __attribute__((shared)) unsigned mail[64];
  if (t == 0) {
    mail[in[1] & 63] = in[0];
    __hip_atomic_store(out, 1u, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_WORKGROUP);
  }
  if (t == 64) {
    while (!__hip_atomic_load(out, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WORKGROUP)) {}
    out[1] = mail[in[2] & 63];
  }
}
