extern "C" __attribute__((global)) void k(unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[t] = __builtin_amdgcn_mbcnt_hi(0u, 0x410f9841u) & 1;
}
