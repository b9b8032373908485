extern "C" __attribute__((global)) void k(int* out0, unsigned short* buf1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out0[t] = 0xff8006 / buf1[0];
}
