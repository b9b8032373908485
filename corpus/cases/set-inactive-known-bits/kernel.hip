// Each odd lane reads its inactive neighbour, which holds 0x1200 >> 8. The shift is folded to 0, because
// the active operand has only 8 bits.
extern "C" __attribute__((device)) unsigned set_inactive(unsigned active, unsigned inactive) __asm("llvm.amdgcn.set.inactive.i32");
extern "C" __attribute__((device)) unsigned whole_wave(unsigned value) __asm("llvm.amdgcn.strict.wwm.i32");
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  if (t & 1) {
    unsigned x = set_inactive(in[t] & 0xff, 0x1200) >> 8;
    out[t] = whole_wave(__builtin_amdgcn_update_dpp(0u, x, 0x111, 15, 15, true));
  }
}
