// The builtin is declared with `long`, which has 32 bits on Windows, so the IR calls
// llvm.amdgcn.ballot.i32.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned long long m = __builtin_amdgcn_ballot_w64(in[t] != 0);
  out[2*t] = (unsigned)m; out[2*t+1] = (unsigned)(m >> 32);
}
