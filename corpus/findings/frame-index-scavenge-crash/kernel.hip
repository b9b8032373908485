struct R0 { signed char m0; signed char m1; };
struct R1 { short m0; signed char m1[4]; R0 m2; };

static __attribute__((device)) R1 f0(float* out0) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  R1 r0 = {};
  out0[t] = 0.0f;
  return r0;
}

extern "C" __attribute__((global, amdgpu_waves_per_eu(8))) void k(
    float* out0, unsigned long long* buf1, signed char* out2, unsigned long long* out3,
    unsigned long long* buf4, unsigned long long* buf5, unsigned* buf6, unsigned long long* buf7,
    unsigned long long* buf8, signed char* buf9, unsigned long long* buf10) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned g = __builtin_amdgcn_workgroup_id_x() * 64 + t;
  R1 r0 = f0(out0);
  unsigned long long v1 = 1ULL;
  unsigned long long v2 = 1ULL;
  unsigned long long v3 = buf1[0];
  unsigned long long v4 = buf7[0];
  v4 = buf8[0];
  v4 = buf10[0];
  v4 = (buf5[0] + v2) ^ v1;
  out2[buf6[t]] = buf9[0];
  out3[g] = buf4[0];
}
