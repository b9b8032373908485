typedef i32 Resource __attribute__((ext_vector_type(8)));
typedef f32 f32x2 __attribute__((ext_vector_type(2)));
DEVICE f32x2 load(i32, i32, i32, Resource, i32, i32) __asm("llvm.amdgcn.image.load.2d.v2f32.i32");
DEVICE void store(f32x2, i32, i32, i32, i32, Resource, i32, i32) __asm("llvm.amdgcn.image.store.3d.v2f32.i32");
DEVICE i32 exchange(i32, i32, i32, Resource, i32, i32) __asm("llvm.amdgcn.image.atomic.cmpswap.1d.i32.i32");

extern "C" __attribute__((global)) void images(const Resource* plane, const Resource* cube, const Resource* line) {
  i32 x = TID, y = __builtin_amdgcn_workitem_id_y(), z = __builtin_amdgcn_workitem_id_z();
  store(load(0b1010, x, y + 2 * z, *plane, 0, 0), 0b0101, x, y, z, *cube, 0, 0);
  if (y + z == 0) exchange(9, 1, x, *line, 0, 0);
}
