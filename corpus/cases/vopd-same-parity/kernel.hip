// The add and the multiply issue as a pair, with two even VGPRs that were just written as their second sources.
// They should issue one by one.
static __attribute__((device)) float neighbour(float x) {
  return __builtin_bit_cast(float, __builtin_amdgcn_update_dpp(0, __builtin_bit_cast(int, x), 0xb1, 15, 15, true));
}
extern "C" __attribute__((global)) void k(const float* in, float* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  float a = in[t], b = in[32 + t], c = in[64 + t];
  float x = a + neighbour(a), y = b + neighbour(b);
  out[t] = x + a;
  out[32 + t] = y * c;
}
