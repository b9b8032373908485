// Every lane reads lds[0]. The back end folds + 4 into a flat load whose base then lies below the
// LDS aperture, and the hardware picks the aperture before it adds the offset.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  __attribute__((shared)) unsigned lds[64];
  lds[t] = t;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  const unsigned* p = in[64] ? lds : in;
  int i = in[t];
  out[t] = p[1 - i];
}
