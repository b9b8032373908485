extern "C" __attribute__((global)) void k(unsigned* out0, unsigned* buf1, float* buf2) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out0[t] = buf1[0] + ((buf1[1] == 0) != __builtin_amdgcn_classf(buf2[0], 64));
}
