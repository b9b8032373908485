// With x = 0xffffffff, y = 1 and no carry in, out[0] is 0. The back end folds x + y into the add
// with carry, whose carry out is then 1.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned x = in[t], y = in[64+t], lo, hi;
  bool c = __builtin_add_overflow(in[128+t], in[192+t], &lo);
  bool o = __builtin_add_overflow(x + y, (unsigned)c, &hi);
  out[t] = o; out[64+t] = hi; out[128+t] = lo;
}
