extern "C" __attribute__((global)) void k(unsigned* buf0, unsigned* out1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out1[t] = (unsigned)({ unsigned r; __builtin_add_overflow(buf0[0] + 0x3fffffff, (unsigned)({ unsigned r; __builtin_add_overflow(t, buf0[0], &r); }), &r); });
}
