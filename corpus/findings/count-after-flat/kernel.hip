typedef int Descriptor __attribute__((ext_vector_type(8)));
extern "C" __attribute__((device)) void image_store_1d_float(float, int dmask, unsigned x, Descriptor, int, int)
    __asm("llvm.amdgcn.image.store.1d.f32.i32");

static __attribute__((device, always_inline)) inline void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

extern "C" __attribute__((global)) void k(unsigned long long* out0, unsigned long long* buf2, unsigned long long* out3, const Descriptor* images) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  __attribute__((shared)) int lds1[130];
  lds1[t] = 0;
  barrier();
  out0[t] = 0ULL;
  int v0 = lds1[0];
  unsigned long long v1 = ((volatile unsigned long long*)buf2)[0];
  unsigned long long v2 = ((volatile unsigned long long*)buf2)[0];
  unsigned long long v3 = ((volatile unsigned long long*)buf2)[0];
  unsigned long long v4 = ((volatile unsigned long long*)buf2)[0];
  unsigned long long v5 = ((volatile unsigned long long*)buf2)[0];
  unsigned long long v6 = ((volatile unsigned long long*)buf2)[0];
  unsigned long long v7 = ((volatile unsigned long long*)buf2)[0];
  unsigned long long v8 = ((volatile unsigned long long*)buf2)[0];
  unsigned long long v9 = ((volatile unsigned long long*)buf2)[0];
  unsigned long long v10 = ((volatile unsigned long long*)buf2)[0];
  unsigned long long v11 = ((volatile unsigned long long*)buf2)[0];
  unsigned long long v12 = ((volatile unsigned long long*)buf2)[0];
  unsigned long long v13 = ((volatile unsigned long long*)buf2)[0];
  unsigned long long v14 = ((volatile unsigned long long*)buf2)[0];
  unsigned long long v15 = ((volatile unsigned long long*)buf2)[0];
  image_store_1d_float(__builtin_bit_cast(float, (unsigned)v0), 0b0010, t, images[0], 0, 0);
  out3[t] = (((((((((((((v15 ^ v14) + v13) ^ v12) + v11) ^ v10) + v9) ^ v8) + v7) ^ v6) + v5) ^ v4) + v3) ^ v2) + v1;
}
