typedef double doublex2 __attribute__((ext_vector_type(2)));
struct R3 { double m0; unsigned short m1[4]; short m2; unsigned short m3; };

static __attribute__((device, noinline)) unsigned f0(
    doublex2 v0, R3 r1, double* out3, unsigned* out4,
    signed char* out5, unsigned short* out6, short* out9, signed char* out11,
    unsigned* buf16, unsigned* buf17, unsigned* buf18, unsigned* buf19,
    unsigned* buf20, signed char* buf21) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out11[t] = buf21[0];
  out3[buf16[t]] = v0[1];
  out6[buf17[t]] = (unsigned short)0;
  out6[buf18[t]] = r1.m1[3];
  out9[buf19[t]] = (short)0;
  out4[t] = 0u;
  out5[buf20[t]] = (signed char)0;
  return 0u;
}

extern "C" __attribute__((global, amdgpu_waves_per_eu(8))) void k(
    unsigned short* buf0, double* buf1, double* buf2, double* out3,
    unsigned* out4, signed char* out5, unsigned short* out6, double* buf7,
    short* buf8, short* out9, double* buf10, signed char* out11,
    double* out12, short* out13, unsigned long long* buf14, unsigned long long* buf15,
    unsigned* buf16, unsigned* buf17, unsigned* buf18, unsigned* buf19,
    unsigned* buf20, signed char* buf21, unsigned long long* buf22, unsigned long long* buf23,
    unsigned long long* buf24, unsigned short* out25, short* out26, unsigned* buf27) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned g = __builtin_amdgcn_workgroup_id_x() * 64 + t;
  R3 r3 = {};
  unsigned long long v0 = buf14[0];
  unsigned long long v1 = buf15[0];
  unsigned long long v2 = __builtin_amdgcn_ballot_w64((bool)buf27[t]);
  __hip_atomic_fetch_add(buf1, buf2[0], __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  out12[t] = 0.0;
  out25[t] = buf0[g];
  r3.m1[0] = (unsigned short)buf7[0];
  out13[t] = (short)(((buf24[0] ^ v2) + buf23[0] + v0) ^ buf22[0]);
  out26[t] = buf8[0];
  f0(*(doublex2*)buf10, r3, out3, out4, out5, out6, out9, out11, buf16, buf17, buf18, buf19, buf20, buf21);
}
