// At -O2, clang 23 leaves 4 of 5 wait states between v_readfirstlane and the load that uses its result.
extern "C" __attribute__((global)) void k(unsigned** tab, unsigned* out, unsigned n, unsigned long long* o2) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned long long p = 0;
  if (out[t]) out[0] = 0;
  if (n) { p = (unsigned long long)tab;
  #pragma nounroll
  for (unsigned i = 0; i < n; i++) {
    unsigned long long q = ((unsigned long long __attribute__((address_space(1)))*)p)[t];
    p = (unsigned)__builtin_amdgcn_readfirstlane(q) | (unsigned long long)(unsigned)__builtin_amdgcn_readfirstlane(q >> 32) << 32;
  } }
  o2[t] = p;
}
