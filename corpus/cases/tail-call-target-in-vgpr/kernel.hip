// The pointer is uniform, but a load from LDS leaves it in VGPRs. It must move to SGPRs before the jump.
typedef unsigned (*Step)(unsigned);
static __attribute__((device, noinline)) unsigned twice(unsigned x) { return 2 * x; }
static __attribute__((device, noinline)) unsigned square(unsigned x) { return x * x; }
__attribute__((shared)) Step chosen;
static __attribute__((device, noinline)) unsigned apply(unsigned x) { return chosen(x); }
extern "C" __attribute__((global)) void k(unsigned* out, unsigned which) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  if (t == 0) chosen = which ? square : twice;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  out[t] = apply(t);
}
