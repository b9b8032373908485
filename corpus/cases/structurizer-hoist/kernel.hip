// With in[t] = t & 3, out[1] is 103. StructurizeCFG hoists the read of v.y, and loses it on the
// path through the inner `if`.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  typedef unsigned u2 __attribute__((ext_vector_type(2)));
  u2 v = ((const u2*)in)[64+t];
  unsigned x = in[t], r = 0;
  if (x & 1) {
    if (x & 2) goto done;
    out[64+t] = 1;
  }
  out[128+t] = v.x;
  r = v.y;
done:
  out[t] = r;
}
