extern "C" __attribute__((global)) void k(unsigned* out0) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out0[t] = (unsigned)({ unsigned short r; __builtin_mul_overflow((unsigned short)0, (unsigned short)t, &r); });
}
