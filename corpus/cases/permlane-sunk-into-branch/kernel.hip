// v_permlanex16_b32 moves into the branch, where the row that it reads is inactive.
// Lane t should store in[t + 16].
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned x = in[t];
  unsigned other = __builtin_amdgcn_permlanex16(x, x, 0x76543210, 0xfedcba98, false, false);
  if (t < 16) out[t] = other;
}
