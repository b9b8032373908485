// Lane 1 must store 100 - 0. The DPP move is folded into v_subrev_u32, where the hardware permutes
// the other operand. That behaviour is as the upstream fix describes it.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  int x = in[t], y = in[64+t];
  out[t] = y - __builtin_amdgcn_update_dpp(0, x, 0x111, 15, 15, true);
}
