typedef int Descriptor __attribute__((ext_vector_type(8)));
extern "C" __attribute__((device)) void image_store_2darray_float(float, int dmask, unsigned x, unsigned y, unsigned z, Descriptor, int, int)
    __asm("llvm.amdgcn.image.store.2darray.f32.i32");

extern "C" __attribute__((global)) void k(unsigned* out0, unsigned* out1, unsigned* buf2, const Descriptor* images) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out1[t] = 0u;
  bool v0 = (buf2[0] & 5) != 0;
  image_store_2darray_float(0.0f, 0b1000, t, 0, 0, images[0], 0, 0);
  out0[t] = (unsigned)v0;
}
