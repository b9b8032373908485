// With in[0] = 3, out[0] is 10. The back end makes one v_dot4_u32_u8 with the mask as its
// accumulator, which gives 19.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned b = in[t] & 255, q = b * b;
  out[t] = (q & 1) + q;
}
