extern "C" __attribute__((global)) void k(signed char* out0) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out0[t] = (signed char)__builtin_amdgcn_mbcnt_lo(0u, 0x2488aa24u);
}
