extern "C" __attribute__((global)) void k(unsigned* out0, unsigned* buf1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out0[t] = __builtin_elementwise_min(buf1[0], 0xffffffu) % 15;
}
