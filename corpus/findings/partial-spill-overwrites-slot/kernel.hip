typedef _Float16 halfx4 __attribute__((ext_vector_type(4)));
typedef int Descriptor __attribute__((ext_vector_type(8)));
extern "C" __attribute__((device)) unsigned image_atomic_dec_2d_uint(unsigned, unsigned x, unsigned y, Descriptor, int, int)
    __asm("llvm.amdgcn.image.atomic.dec.2d.i32.i32");

static __attribute__((device, always_inline)) inline void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

static __attribute__((device, noinline)) unsigned f0(
    _Float16* buf2, unsigned* out3, _Float16* out4, unsigned* buf11,
    unsigned* buf12, unsigned* buf13, unsigned* buf15, unsigned* buf16) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out3[buf11[t]] = 0u;
  out4[buf12[t]] = (_Float16)0.0f;
  out4[buf16[t]] = (*(halfx4*)&buf2[buf15[0]])[2];
  out4[buf13[t]] = (_Float16)0.0f;
  return 0u;
}

static __attribute__((device)) unsigned f1(
    unsigned* p0, _Float16* buf2, unsigned* out3, _Float16* out4,
    unsigned char* out5, unsigned* buf11, unsigned* buf12, unsigned* buf13,
    unsigned* buf15, unsigned* buf16) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned g = __builtin_amdgcn_workgroup_id_x() * 64 + t;
  out3[t] = 0u;
  f0(buf2, out3, out4, buf11, buf12, buf13, buf15, buf16);
  out5[t] = (unsigned char)0;
  out3[g] = 0u;
  p0[0] = 1u;
  out3[g + 1536] = 0u;
  return 0u;
}

extern "C" __attribute__((global, amdgpu_waves_per_eu(8))) void k(
    unsigned* buf0, _Float16* buf2, unsigned* out3, _Float16* out4,
    unsigned char* out5, int* out6, unsigned long long* out7, unsigned* buf8,
    unsigned* buf9, unsigned* buf10, unsigned* buf11, unsigned* buf12,
    unsigned* buf13, unsigned* buf14, unsigned* buf15, unsigned* buf16,
    unsigned* buf17, unsigned* buf18, unsigned* buf19, const Descriptor* images) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned g = __builtin_amdgcn_workgroup_id_x() * 64 + t;
  unsigned own1[3] = {};
  buf0[t] = 0u;
  barrier();
  unsigned* p0 = &buf0[buf17[t]];
  p0[0] = (bool)buf10[0] ? ((1u >> t) & buf8[g]) : buf9[g];
  f1(p0, buf2, out3, out4, out5, buf11, buf12, buf13, buf15, buf16);
  f1(p0, buf2, out3, out4, out5, buf11, buf12, buf13, buf15, buf16);
  image_atomic_dec_2d_uint(0u, buf18[t], g / 32, images[0], 0, 0);
  f1(own1, buf2, out3, out4, out5, buf11, buf12, buf13, buf15, buf16);
  out3[t] = 0u;
  out3[buf14[t]] = 0u;
  out7[g] = 0ULL;
  out6[t] = 0;
  out3[t] = 0u;
  out3[buf19[t]] = 0u;
}
