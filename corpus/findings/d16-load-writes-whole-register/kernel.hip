typedef unsigned uintx2 __attribute__((ext_vector_type(2)));
typedef unsigned short ushortx2 __attribute__((ext_vector_type(2)));

extern "C" __attribute__((global)) void k(unsigned* buf0, short* out1, unsigned short* out2, short* buf3) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned g = __builtin_amdgcn_workgroup_id_x() * 32 + t;
  ushortx2 v0 = {};
  if (buf3[t] < (short)0) {
    v0 = __builtin_convertvector((*(uintx2*)buf0), ushortx2);
  }
  out1[g] = (short)0;
  out2[g] = v0[0];
}
