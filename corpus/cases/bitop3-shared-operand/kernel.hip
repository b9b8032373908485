// The back end makes the max an or, and then gives v_bitop3_b32 the truth table 0x98 in place of 0x90.
// Lane 0 stores -1, and should store 0.
extern "C" __attribute__((global)) void k(const unsigned* in, int* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned mixed = in[t] ^ in[64 + t], shifted = mixed << 8;
  out[t] = (int)((shifted > mixed ? shifted : mixed) & ~mixed) >> 31;
}
