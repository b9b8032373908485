// `none` is true in the even lanes only, so the last ballot is not zero and every lane stores 22.
// The optimiser takes `none` as uniform and deletes the ballot, and the odd lanes store 11.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned stop = in[t], i = 0; bool none;
  do { none = __builtin_amdgcn_ballot_w64(in[64+i] != 0) == 0; } while (i++ != stop);
  out[t] = __builtin_amdgcn_ballot_w64(none) == 0 ? 11 : 22;
}
