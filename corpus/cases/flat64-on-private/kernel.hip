// Every lane stores 6. A 64-bit flat atomic that lands in scratch is dropped, as a maintainer
// describes it, so it needs an aperture test. Clang 21 misreads a two-range !noalias.addrspace.
// Clang 15 to 19 move `own` to LDS, so there the fault needs -disable-promote-alloca-to-lds.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned long long own[4] = {1, 2, 3, 4};
  unsigned long long* p = (in[t] & 4) ? own + (in[t] & 3) : (unsigned long long*)out + t;
  __atomic_fetch_add(p, 5, __ATOMIC_RELAXED);
  out[128 + t] = (unsigned)own[in[1] & 3];
}
