extern "C" __attribute__((global)) void k(unsigned long long* buf0, unsigned* out1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out1[t] = (unsigned)((signed char)1 <= (signed char)(int)__builtin_bswap64(buf0[0]));
}
