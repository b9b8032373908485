// out[t] is 1 + (t & 1). At the join, spilled registers are reloaded before EXEC is restored, so
// the other lanes use stale pointers.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned r = 1;
  if (in[t]) r = 2;
  out[t] = r;
}
