// The builtins and the shapes of code that generated kernels are made of.

#define B(name) __builtin_amdgcn_##name
template <class T, int N> using Vector = T __attribute__((ext_vector_type(N)));

INLINE void ballots(Stream s) {
  u32 a = s.take<u32>(), b = s.take<u32>();
  u64 c = s.take<u64>(), d = s.take<u64>();
  s, B(uicmp)(a, b, 36), B(sicmp)(a, b, 38), B(uicmpl)(c, d, 35), B(sicmpl)(c, d, 41);
  s, B(fcmpf)(s.take<f32>(), 1, 12), B(fcmp)(s.take<f64>(), 0, 2);
  if (a & 2) return;
  u64 exec = B(read_exec)();
  s, exec, B(mbcnt_hi)(exec >> 32, B(mbcnt_lo)(exec, b));
#if __has_builtin(__builtin_amdgcn_inverse_ballot_w64)
  s, (B(inverse_ballot_w64)(B(ballot_w64)(a < b) >> 1) ? a : b);
#endif
}
BOTH(ballots)

extern "C" DEVICE i32 write_lane(i32, i32, i32)
#if __clang_major__ < 19
    __asm("llvm.amdgcn.writelane");
#else
    __asm("llvm.amdgcn.writelane.i32");
#endif

INLINE void lanes(Stream s) {
  i32 a = s.take<i32>(), b = s.take<i32>(), first = B(readfirstlane)(a);
  s, B(readlane)(b, first & 3), write_lane(first, first & 63, b);
  s, B(ds_permute)(4 * (ITEM ^ 1), a), B(ds_bpermute)(b, a);
  s, B(ds_swizzle)(a, 0x801b), B(ds_swizzle)(a, 0x0c1f), B(ds_swizzle)(a, 0xc0a0), B(ds_swizzle)(a, 0xe003);
  s, B(mov_dpp)(a, 0x4e, 15, 15, true), B(update_dpp)(b, a, 0x142, 10, 15, false);
  s, b + B(update_dpp)(0, a, 0x103, 15, 7, true), b & B(update_dpp)(-1, a, 0x138, 15, 15, false);
#if __has_builtin(__builtin_amdgcn_wave_shuffle)
  s, B(wave_shuffle)(a, b & 3);
#endif
}
BOTH(lanes)

#if __has_builtin(__builtin_amdgcn_wave_reduce_add_u32)
template <int How> INLINE void reduce(Stream& s, u32 a, u64 b) {
  s, B(wave_reduce_add_u32)(a, How), B(wave_reduce_sub_u32)(a, How), B(wave_reduce_xor_b32)(a, How);
  s, B(wave_reduce_min_i32)(a, How), B(wave_reduce_max_u32)(a, How), B(wave_reduce_and_b32)(a, How);
  s, B(wave_reduce_add_u64)(b, How), B(wave_reduce_sub_u64)(b, How), B(wave_reduce_or_b64)(b, How);
  s, B(wave_reduce_max_i64)(b, How), B(wave_reduce_min_u64)(b, How);
#if __has_builtin(__builtin_amdgcn_wave_reduce_fadd_f32)
  s, B(wave_reduce_fadd_f32)((i8)a, How), B(wave_reduce_fsub_f32)((i8)a, How), B(wave_reduce_fmin_f32)(a, How);
#endif
#if __has_builtin(__builtin_amdgcn_wave_reduce_fadd_f64)
  s, B(wave_reduce_fadd_f64)(a, How), B(wave_reduce_fsub_f64)(a, How), B(wave_reduce_fmax_f64)(b, How);
#endif
}

INLINE void reductions(Stream s) {
  u32 a = s.take<u32>();
  u64 b = s.take<u64>();
  reduce<1>(s, a, b);
  if (a & 4) reduce<2>(s, a, b);
}
BOTH(reductions)
#endif

INLINE void jumps(Stream s) {
  u32 a = s.take<u32>(), b = s.take<u32>();
  for (u32 i = 0; i < (b & 7); i++) {
    switch ((a >> i) % 9) {
      case 0: a += b;
      case 1: a *= 5; break;
      case 2: continue;
      case 3: goto done;
      case 5: s, b; return;
      case 7: b ^= 0x100;
    }
    a ^= i;
  }
  b = ~b;
done:
  s, a, b;
}
BOTH(jumps)

template <class T> INLINE void overflow(Stream& s) {
  T a = s.take<T>(), b = s.take<T>(), sum, difference, product;
  s, __builtin_add_overflow(a, b, &sum), __builtin_sub_overflow(a, b, &difference);
  s, __builtin_mul_overflow(a, b, &product), sum, difference, product;
  s, __builtin_elementwise_add_sat(a, b), __builtin_elementwise_sub_sat(a, b);
}

INLINE void carries(Stream s) {
  // Clang 23 looks for the overflow of a 16-bit product above bit 32.
  if (__clang_major__ < 23) overflow<u16>(s), overflow<i16>(s);
  overflow<i8>(s), overflow<i32>(s), overflow<u32>(s);
  overflow<i64>(s), overflow<u64>(s);
  u64 a = s.take<u64>(), b = s.take<u64>();
  unsigned carry, low = __builtin_addc(a, b, 0, &carry);
  s, low, __builtin_subc(a >> 32, b >> 32, carry, &carry), carry;
  unsigned __int128 wide = (unsigned __int128)a * b;
  s, (u64)(wide >> 64), (u64)((__int128)(i64)a * (i64)b >> 64), (u64)(wide >> (a & 127));
  s, a / (b | 1), (i64)a % (i64)(b >> 9 | 2), __builtin_rotateleft64(a, b);
}
BOTH(carries)

INLINE void bytes(Stream s) {
  u32 a = s.take<u32>(), b = s.take<u32>(), c = s.take<u32>();
  u64 wide = s.take<u64>();
  s, B(ubfe)(a, b & 15, c & 15), B(sbfe)(a, 3, 9), B(perm)(a, b, c & 0x0f0f0f0f);
  s, B(alignbit)(a, b, c), B(alignbyte)(a, b, c & 3), B(lerp)(a, b, c);
  s, B(sad_u8)(a, b, c), B(sad_hi_u8)(a, b, c), B(sad_u16)(a, b, c), B(msad_u8)(a, b, c);
  s, B(qsad_pk_u16_u8)(wide, a, wide >> 3), B(mqsad_pk_u16_u8)(wide, a, wide >> 3);
  s, B(cvt_pk_i16)(a, (i32)b >> 16), B(cvt_pk_u16)(a, b >> 16);
  s, __builtin_bitreverse64(wide), __builtin_bswap64(wide), __builtin_clzll(wide | 1), __builtin_clrsb(a);
#ifdef __gfx90a__
  s, B(sdot4)(a, b, c, false), B(udot4)(a, b, c, true), B(sdot8)(a, b, c, true), B(udot8)(a, b, c, false);
  s, B(sdot2)(s.take<Vector<i16, 2>>(), s.take<Vector<i16, 2>>(), c, true);
  s, B(udot2)(s.take<Vector<u16, 2>>(), s.take<Vector<u16, 2>>(), c, false);
  s, B(fdot2)(s.take<Vector<f16, 2>>(), s.take<Vector<f16, 2>>(), 1, false);
  s, B(fdot2)(s.take<Vector<f16, 2>>(), s.take<Vector<f16, 2>>(), 0, true);
#endif
}
BOTH(bytes)

// The casts turn an `__fp16` into a type that can be passed.
#define FLOATS(T, libm, gpu)                                                                           \
  {                                                                                                    \
    T a = s.take<T>(), b = s.take<T>(), c = s.modest<T>();                                             \
    i32 n = s.take<i8>();                                                                              \
    s, a / b, (T)__builtin_sqrt##libm(c), (T)__builtin_fma##libm(a, b, c);                             \
    s, (T)__builtin_fmin##libm(b, c), (T)__builtin_rint##libm(c), (T)__builtin_copysign##libm(c, -c);  \
    s, (T)B(ldexp##gpu)(a, n), (T)B(frexp_mant##gpu)(a), B(frexp_exp##gpu)(a), B(class##gpu)(a, n);    \
    s, (T)B(fract##gpu)(c), (T)B(rcp##gpu)(c), (T)B(rsq##gpu)(c), __builtin_isnormal(a);               \
    s, (i64)c, (u8)(c * c), (T)s.take<i64>(), (T)s.take<u16>(), (f16)c;                                \
  }

INLINE void floats(Stream s) {
  FLOATS(f16, f16, h) FLOATS(f32, f, f) FLOATS(f64, , )
  f32 a = s.modest<f32>(), b = s.modest<f32>(), c = s.modest<f32>();
  s, B(fmed3f)(a, b, c), B(fmed3f)(a, 0, 1), (f16)B(fmed3h)(a, b, c), B(cvt_pkrtz)(a, b);
#if __clang_major__ >= 17
  i32 exponent;
  s, __builtin_frexp(s.modest<f64>(), &exponent), exponent;
#endif
}
BOTH(floats)

template <class T, int N> INLINE void vector(Stream& s) {
  auto a = s.take<Vector<T, N>>(), b = s.take<Vector<T, N>>();
  auto c = a * b - a;
  c[s.take<u32>() % N] = b[s.take<u32>() % N];
  c.xy = c.yx + b.xx;
  c = __builtin_elementwise_max(c, a);
  c = a < b ? c : -b;
  for (i32 i = 0; i < N; i++) s, (T)c[i];
}

INLINE void vectors(Stream s) {
  // Clang 15 clears two bytes when it inserts one.
  if (__clang_major__ > 15) vector<u8, 4>(s);
  vector<u16, 2>(s), vector<u16, 3>(s), vector<u32, 16>(s), vector<u64, 4>(s);
  vector<f16, 2>(s), vector<f16, 8>(s), vector<f32, 2>(s), vector<f32, 16>(s), vector<f64, 8>(s);
  auto a = s.take<Vector<i16, 4>>(), b = s.take<Vector<i16, 4>>();
  s, a >> (b & 15), __builtin_elementwise_add_sat(a, b), __builtin_elementwise_abs(a | 1);
  s, __builtin_convertvector(a, Vector<f16, 4>), __builtin_convertvector(a, Vector<i8, 4>);
  s, __builtin_reduce_add(a), __builtin_reduce_min(b);
}
BOTH(vectors)

struct Record {
  i8 tag;
  u32 low : 5, high : 19;
  i64 wide : 41;
  union { f32 number; u16 halves[2]; };
  u16 list[21];
};

DEVICE __attribute__((noinline)) static Record change(Record record, u32 by) {
  record.high += record.low + by;
  record.wide >>= by & 7;
  record.halves[by & 1] = record.list[by % 21]++;
  return record;
}

INLINE void records(Stream s) {
  Record record = change(s.take<Record>(), s.take<u32>());
  s, record.tag, (u32)record.high, (i64)record.wide, record.number, record.list[s.take<u32>() % 21];
}
BOTH(records)

// Volatile statements keep their order, so all the values are live between the loops.
template <int N> INLINE void crowd(Stream s) {
  u32 values[N], sum = 0;
#pragma unroll
  for (i32 i = 0; i < N; i++) values[i] = s.take<u32>() + i;
#pragma unroll
  for (i32 i = 0; i < N; i++) asm volatile("s_nop 0" : "+v"(values[i]));
#pragma unroll
  for (i32 i = 0; i < N; i++) {
    asm volatile("s_nop 0" : "+v"(values[i]));
    sum = 3 * sum + values[i];
  }
  s, sum;
}
KERNEL(vector_spills) { crowd<140>(Stream(in + ITEM, out)); }

KERNEL(scalar_spills) {
  u64 masks[60], sum = 0;
#pragma unroll
  for (i32 i = 0; i < 60; i++) masks[i] = B(uicmp)(in[ITEM + i], in[i], 36);
  if (in[ITEM] & 1) return;
#pragma unroll
  for (i32 i = 0; i < 60; i++) sum = (sum >> 1 | sum << 63) ^ masks[i];
  Stream(in, out), sum;
}

KERNEL(combined_atomics) {
  u32 value = in[ITEM];
  __hip_atomic_fetch_add(out, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  if (value & 1) __hip_atomic_fetch_max((i32*)out + 1, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  __hip_atomic_fetch_xor((u64*)out + 1, (u64)value << 9, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  __hip_atomic_fetch_add((f32*)out + 4, value & 15, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

KERNEL(grid) {
  Stream(in, out), (u32)B(workgroup_size_y)(), (u32)B(workgroup_size_z)(), B(grid_size_y)();
}
