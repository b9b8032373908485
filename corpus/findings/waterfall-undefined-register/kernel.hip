typedef unsigned uintx3 __attribute__((ext_vector_type(3)));
typedef float floatx3 __attribute__((ext_vector_type(3)));
typedef int Descriptor __attribute__((ext_vector_type(8)));
extern "C" __attribute__((device)) floatx3 image_load_2darray_float3(int dmask, unsigned x, unsigned y, unsigned z, Descriptor, int, int)
    __asm("llvm.amdgcn.image.load.2darray.v3f32.i32");

extern "C" __attribute__((global)) void k(const Descriptor* images) {
  uintx3 texel0 = __builtin_bit_cast(uintx3, image_load_2darray_float3(0b1110, 0, 0, 0, images[0], 0, 0));
  unsigned v0 = texel0.x;
  unsigned v1 = texel0.y;
  unsigned v2 = texel0.z;
}
