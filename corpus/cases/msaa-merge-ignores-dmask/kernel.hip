// The two loads ask for red and for green, and become one image_msaa_load of red.
// Lane 0 stores 1 and 1, and should store 1 and 2.
typedef int Descriptor __attribute__((ext_vector_type(8)));
extern "C" __attribute__((device)) float load_sample(int dmask, int x, int y, int sample, Descriptor image, int texfail, int policy)
    __asm("llvm.amdgcn.image.load.2dmsaa.f32.i32");
extern "C" __attribute__((global)) void k(const Descriptor* image, float* out) {
  int t = __builtin_amdgcn_workitem_id_x();
  float red = load_sample(1, t, 0, 0, *image, 0, 0);
  float green = load_sample(2, t, 0, 0, *image, 0, 0);
  out[2 * t] = red;
  out[2 * t + 1] = green;
}
