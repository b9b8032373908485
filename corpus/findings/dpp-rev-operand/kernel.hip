extern "C" __attribute__((global)) void k(unsigned* out0) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out0[t] = t - (unsigned)__builtin_amdgcn_update_dpp(0, 0, 0x130, 0xf, 0xf, false);
}
