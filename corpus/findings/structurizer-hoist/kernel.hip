extern "C" __attribute__((global)) void k(
    unsigned* buf0, unsigned char* out1, short* out2, double* buf3,
    unsigned char* buf4, unsigned* buf5) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned g = __builtin_amdgcn_workgroup_id_x() * 64 + t;
  switch (buf5[t] % 6) {
  case 3: {
    out1[g] = buf4[0];
  } break;
  case 1: {
    out2[g] = (short)0;
  } break;
  }
  buf3[t + buf0[g]] = 0.0;
}
