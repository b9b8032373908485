// An image atomic can communicate with another thread, so its declaration must not be `nosync`.
typedef int Descriptor __attribute__((ext_vector_type(8)));
extern "C" __attribute__((device)) int image_add(int data, int x, Descriptor image, int texfail, int policy)
    __asm("llvm.amdgcn.image.atomic.add.1d.i32.i32");
extern "C" __attribute__((global)) void k(const Descriptor* image, int* out) {
  int t = __builtin_amdgcn_workitem_id_x();
  out[t] = image_add(1, t, *image, 0, 0);
}
