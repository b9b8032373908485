static __attribute__((device, noinline)) unsigned f0(
    long long* buf0, int* out1, unsigned* out2, unsigned char* out3,
    double* out4, long long* out5, int* buf6, unsigned* out7,
    long long* out8, unsigned* buf9, unsigned* buf10, unsigned* buf11,
    long long* buf12, long long* buf13, unsigned* buf14, long long* buf15) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  if ((bool)buf14[0]) {
    out2[t] = (unsigned)((long long)__builtin_amdgcn_wave_reduce_min_i64(buf0[0], 2) + buf13[0] < buf15[0]);
  } else {
    out1[0] = buf6[0];
  }
  out7[t] = 0u;
  out8[t] = 0LL;
  out2[buf9[t]] = 0u;
  out3[t] = (unsigned char)0;
  out2[t] = buf11[0];
  out4[buf10[t]] = 0.0;
  out5[t] = buf12[0];
  return 0u;
}

extern "C" __attribute__((global, amdgpu_waves_per_eu(7))) void k(
    long long* buf0, int* out1, unsigned* out2, unsigned char* out3,
    double* out4, long long* out5, int* buf6, unsigned* out7,
    long long* out8, unsigned* buf9, unsigned* buf10, unsigned* buf11,
    long long* buf12, long long* buf13, unsigned* buf14, long long* buf15) {
  f0(buf0, out1, out2, out3, out4, out5, buf6, out7, out8, buf9, buf10, buf11, buf12, buf13, buf14, buf15);
}
