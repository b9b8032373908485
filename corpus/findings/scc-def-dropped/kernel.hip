typedef int Descriptor __attribute__((ext_vector_type(8)));
extern "C" __attribute__((device)) long long image_atomic_or_1d_llong(long long, unsigned x, Descriptor, int, int)
    __asm("llvm.amdgcn.image.atomic.or.1d.i64.i32");

extern "C" __attribute__((global)) void k(unsigned long long* out0, unsigned* buf1, const Descriptor* images) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  image_atomic_or_1d_llong(0LL, t, images[0], 0, 0);
  out0[t] = (unsigned long long)(bool)buf1[0];
  if (!((bool)buf1[0])) {
    out0[0] = 0ULL;
  }
}
