// (0 - 0) * 1 is +0. The back end uses a negate modifier, which gives -0.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  float x = __builtin_bit_cast(float, in[t]), y = __builtin_bit_cast(float, in[64+t]);
  out[t] = __builtin_bit_cast(unsigned, (0.0f - x) * y);
}
