typedef _Float16 halfx4 __attribute__((ext_vector_type(4)));
typedef int Descriptor __attribute__((ext_vector_type(8)));
typedef int Sampler __attribute__((ext_vector_type(4)));
// It takes the nearest texel and level, and clamps normalised coordinates to the edge.
constexpr Sampler nearest = {0x92, 0xfff000, 0x5000000, 0};
struct __attribute__((packed)) halfx4_and_status { halfx4 data; unsigned status; };
extern __attribute__((device)) halfx4_and_status image_gather4_lz_2d_half4_tfe(int dmask, float x, float y, Descriptor, Sampler, bool, int, int)
    __asm("llvm.amdgcn.image.gather4.lz.2d.s_k_v4f16s.f32");

extern "C" __attribute__((global)) void k(_Float16* out0, const Descriptor* images) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  halfx4_and_status loaded0 = image_gather4_lz_2d_half4_tfe(0b0001, ((float)0u + 0.75f) * 0.03125f, ((float)0u + 0.75f) * 0.125f, images[0], nearest, false, 1, 0);
  unsigned v4 = loaded0.status;
  halfx4 texel1 = loaded0.data;
  _Float16 v0 = texel1.x;
  _Float16 v1 = texel1.y;
  _Float16 v2 = texel1.z;
  _Float16 v3 = texel1.w;
  out0[t] = v1;
}
