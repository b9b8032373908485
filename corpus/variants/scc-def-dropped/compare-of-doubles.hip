extern "C" __attribute__((global)) void k(unsigned long long* out, double* in) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  if (t & 1) {
    bool above = in[1] > in[0];
    unsigned long long word = above;
    if (!above) out[t] = word;
    out[t + 64] = word;
  }
}
