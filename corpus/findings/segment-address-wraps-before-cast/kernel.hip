static __attribute__((device, noinline)) unsigned f0(short* p0) {
  p0[0] = (short)0;
  return 0u;
}

extern "C" __attribute__((global)) void k(int* buf1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  __attribute__((shared)) short lds0[256];
  f0(&lds0[t] + (buf1[0] + 100));
}
