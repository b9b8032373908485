typedef signed char charx3 __attribute__((ext_vector_type(3)));

static __attribute__((device, always_inline)) inline void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

extern "C" __attribute__((global)) void k(
    signed char* buf1, unsigned* buf2, unsigned char* out3, float* out4,
    signed char* out5, unsigned* out6, unsigned* buf7) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  __attribute__((shared)) float lds0[64];
  lds0[t] = 0.0f;
  barrier();
  float v0 = lds0[0];
  charx3 v1 = charx3{(signed char)0, (signed char)0, buf1[t]};
  float v2 = 1.0f;
  v1[0] = (signed char)1;
  int v3 = 0;
  if (t >= 45) {
    v1[1] = (signed char)0;
    out6[0] = 0u;
  } else {
    ((volatile unsigned*)&buf2[t])[(int)(unsigned)v1[2]] = 0u;
    v2 = __builtin_fabsf(v0);
  }
  unsigned char v4 = (unsigned char)0;
  out3[t] = (unsigned char)0;
  out4[t] = v2;
  out5[t] = (signed char)0;
  out5[buf7[t]] = v1[2];
}
