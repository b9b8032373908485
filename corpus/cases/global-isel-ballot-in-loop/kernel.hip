// With in[t] = t % 3 the lanes store 22, 21 and 21. GlobalISel counts the last iteration's ballot
// for all of them.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned v = in[t], r = 0;
  for (bool todo = true; todo;) {
    bool same = v == (unsigned)__builtin_amdgcn_readfirstlane(v);
    unsigned long long m = __builtin_amdgcn_ballot_w64(same);
    if (same) { r = __builtin_popcountll(m); todo = false; }
  }
  out[t] = r;
}
