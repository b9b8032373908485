template <class T> static __attribute__((device, always_inline)) inline T in_vgpr(T value) {
  __asm("" : "+v"(value));
  return value;
}

extern "C" __attribute__((global)) void k(
    unsigned* out0, double* out1, unsigned* buf2, unsigned* buf3,
    double* buf4, unsigned* out5) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out5[t] = buf3[0];
  out0[t] = buf2[0] + in_vgpr(0u);
  out1[t] = buf4[t];
}
