typedef int Descriptor __attribute__((ext_vector_type(8)));
extern "C" __attribute__((device)) float image_load_2d_float(int dmask, unsigned x, unsigned y, Descriptor, int, int)
    __asm("llvm.amdgcn.image.load.2d.f32.i32");
extern "C" __attribute__((device)) void image_store_1d_float(float, int dmask, unsigned x, Descriptor, int, int)
    __asm("llvm.amdgcn.image.store.1d.f32.i32");

template <class T> static __attribute__((device, always_inline)) inline T in_vgpr(T value) {
  __asm("" : "+v"(value));
  return value;
}

static __attribute__((device, noinline)) unsigned f0(unsigned* out0, unsigned* buf1, const Descriptor* images) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  int v0 = __builtin_bit_cast(int, image_load_2d_float(0b0100, 0, 0, images[1], 0, 0));
  if ((bool)buf1[0]) {
    in_vgpr(f0)(out0, buf1, images);
  }
  out0[t] = (unsigned)v0;
  return 0u;
}

extern "C" __attribute__((global)) void k(unsigned* out0, unsigned* buf1, const Descriptor* images) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  image_store_1d_float(0.0f, 0b0001, t, images[0], 0, 0);
  in_vgpr(f0)(out0, buf1, images);
}
