typedef int Descriptor __attribute__((ext_vector_type(8)));
extern "C" __attribute__((device)) unsigned image_atomic_or_2d_uint(unsigned, unsigned x, unsigned y, Descriptor, int, int)
    __asm("llvm.amdgcn.image.atomic.or.2d.i32.i32");

extern "C" __attribute__((global)) void k(
    long long* buf0, long long* out1, long long* buf2, short* buf3,
    const Descriptor* images) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  long long v0 = (long long)buf3[0] + buf2[0];
  image_atomic_or_2d_uint(0u, t, 0, images[0], 0, 0);
  out1[t] = v0 ^ ~__builtin_elementwise_max(buf0[0], 0LL);
}
