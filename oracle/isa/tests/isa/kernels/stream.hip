// A work-item takes operands from `in`, and appends its results to its own part of `out`.

#define INLINE __attribute__((device, always_inline)) inline
#define BOTH(name)                                              \
  KERNEL(name##_per_lane) { name(Stream(in + ITEM, out)); }     \
  KERNEL(name##_uniform) { name(Stream(in + __builtin_amdgcn_workgroup_id_x(), out)); }
#define ITEM (TID + 7 * (__builtin_amdgcn_workitem_id_y() + 5 * __builtin_amdgcn_workitem_id_z()))

typedef _Float16 f16;

struct Stream {
  const u32* in;
  u8* out;

  INLINE Stream(const u32* in, u32* out)
      : in(in), out((u8*)out + 2048 * (ITEM + 70 * __builtin_amdgcn_workgroup_id_y())) {}

  template <class T> INLINE T take() {
    T value;
    __builtin_memcpy(&value, in, sizeof value);
    in += (sizeof value + 3) / 4;
    return value;
  }

  // A float of modest size, which the functions of the maths library take without overflow.
  template <class T> INLINE T modest() { return (T)((f32)take<i16>() / 4096); }

  template <class T> INLINE Stream& operator,(T value) {
    __builtin_memcpy(__builtin_assume_aligned(out, 4), &value, sizeof value);
    out += (sizeof value + 3) / 4 * 4;
    return *this;
  }
};
