struct R4 { unsigned long m0; unsigned char m1 : 7; unsigned short m2; };
union R5 { int m0[4]; R4 m1; };

static __attribute__((device)) unsigned f0(R5 r0, int* out1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out1[t] = r0.m0[2];
  return 0u;
}

extern "C" __attribute__((global)) void k(R5* buf0, int* out1) {
  f0(buf0[0], out1);
}
