// The kernel ends with out[t] = 3 if lanes rejoin after each `if`, which IR without convergence
// tokens does not promise. Jump threading leads 63 lanes past the leader, and they spin.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  bool lead = t == 0;
  unsigned i = 0, n = in[64];
  for (;;) {
    unsigned v = 0;
    if (lead) v = ((volatile unsigned*)out)[128];
    v = __builtin_amdgcn_readfirstlane(v);
    if (v >= n) break;
    out[t] += v;
    if (lead) ((volatile unsigned*)out)[128] = v + 1;
  }
}
