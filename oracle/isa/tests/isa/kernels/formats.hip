typedef i32 Resource __attribute__((ext_vector_type(8)));
typedef _Float16 f16;
typedef f16 f16x3 __attribute__((ext_vector_type(3)));
typedef f32 f32x4 __attribute__((ext_vector_type(4)));
#define IMAGE_KERNEL(name, T) extern "C" __attribute__((global)) void name(const Resource* images, T* data)
#define IMAGE(name) __asm("llvm.amdgcn.image." name)

// Swaps `data[0]` with the red of texel 0, and gives that texel's alpha in `data[1]`.
// The two loads spell their coordinate differently, since LLVM merges d16 loads wrongly.
#define SWAP(T)                                                                          \
  DEVICE T load_##T(i32, i32, Resource, i32, i32) IMAGE("load.1d." #T ".i32");           \
  DEVICE void store_##T(T, i32, i32, Resource, i32, i32) IMAGE("store.1d." #T ".i32");   \
  IMAGE_KERNEL(swap_##T, T) {                                                            \
    T old = load_##T(1, TID, *images, 0, 0);                                             \
    data[1] = load_##T(8, 0, *images, 0, 0);                                             \
    store_##T(data[0], 1, TID, *images, 0, 0);                                           \
    data[0] = old;                                                                       \
  }
SWAP(f32) SWAP(f16)

DEVICE f32x4 load_row(i32, i32, i32, Resource, i32, i32) IMAGE("load.1darray.v4f32.i32");
DEVICE void store_plane(f16x3, i32, u16, u16, u16, Resource, i32, i32) IMAGE("store.2darray.v3f16.i16");

// Each lane copies a texel from one of two 1D arrays to a 2D array, and leaves out green.
IMAGE_KERNEL(layers, u32) {
  f32x4 texel = load_row(15, TID % 4, TID / 4, images[TID % 2], 0, 0);
  store_plane(__builtin_convertvector(texel.wzx, f16x3), 0b1101, TID % 2, TID / 2 % 2, TID / 4, images[2], 0, 0);
}

DEVICE u64 add(u64, i32, i32, Resource, i32, i32) IMAGE("atomic.add.1darray.i64.i32");
DEVICE u64 exchange(u64, u64, i32, i32, Resource, i32, i32) IMAGE("atomic.cmpswap.1darray.i64.i32");

IMAGE_KERNEL(wide_atomics, u64) {
  data[TID] = add(~0u, 0, TID, *images, 0, 0);
  exchange(7ull << 40, 0x100000001, 0, TID, *images, 0, 0);
}
