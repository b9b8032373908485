typedef float floatx2 __attribute__((ext_vector_type(2)));
typedef int Descriptor __attribute__((ext_vector_type(8)));
extern "C" __attribute__((device)) void image_store_1darray_float2(floatx2, int dmask, unsigned x, unsigned y, Descriptor, int, int)
    __asm("llvm.amdgcn.image.store.1darray.v2f32.i32");

extern "C" __attribute__((global)) void k(float* buf0, unsigned* buf1, unsigned* buf2, const Descriptor* images) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  image_store_1darray_float2(floatx2{buf0[5], buf0[6] - 1.0f}, 0b0011, buf1[t], buf2[t], images[0], 0, 0);
}
