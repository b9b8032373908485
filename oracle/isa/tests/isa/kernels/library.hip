// Ordinary HIP, with ROCm's headers and device libraries.

#define MATHS(T, f)                                                                              \
  INLINE void maths_##T(Stream s) {                                                              \
    T a = s.modest<T>(), b = s.modest<T>(), any = s.take<T>(), size = fabs##f(b), other;         \
    int whole;                                                                                   \
    s, sin##f(a * 1e30f), cos##f(a), tan##f(a), asin##f(a / 8), acos##f(a / 8), atan2##f(a, b);  \
    s, sinh##f(a), cosh##f(a), tanh##f(a), asinh##f(a), acosh##f(size + 1), atanh##f(a / 8);     \
    s, exp##f(a), exp2##f(a), exp10##f(a), expm1##f(a), pow##f(size, a), cbrt##f(any);           \
    s, log##f(size), log2##f(any), log10##f(size), log1p##f(size), logb##f(any), ilogb##f(any);  \
    s, sqrt##f(any), rsqrt##f(size), hypot##f(a, b), norm3d##f(a, b, 2), sinpi##f(a);            \
    s, fmod##f(a, b), remainder##f(a, b), remquo##f(a, b, &whole), modf##f(a, &other), other;    \
    s, frexp##f(any, &whole), ldexp##f(a, whole), nextafter##f(a, b), fdim##f(a, b);             \
    s, llround##f(a), lrint##f(a), nearbyint##f(any), ceil##f(a), fma##f(a, b, any);             \
  }                                                                                              \
  KERNEL(elementary_##T) { maths_##T(Stream(in + ITEM, out)); }                                  \
  KERNEL(special_##T) {                                                                          \
    Stream s(in + ITEM, out);                                                                    \
    T a = s.modest<T>(), size = fabs##f(a);                                                      \
    s, erf##f(a), erfc##f(a), erfinv##f(a / 8), normcdf##f(a), tgamma##f(size), lgamma##f(size); \
    s, j0##f(a), y1##f(size), cyl_bessel_i0##f(a);                                               \
  }
MATHS(f32, f)
MATHS(f64, )

KERNEL(fast_maths) {
  Stream s(in + ITEM, out);
  float a = s.modest<float>(), b = s.modest<float>();
  s, __expf(a), __logf(b), __sinf(a), __cosf(a), __powf(fabsf(a), b), __fdividef(a, b), __saturatef(a);
  s, __fsqrt_rn(a), __frcp_rn(a), __fmaf_rn(a, b, 1), __dsqrt_rn(a), __float2int_rd(a), __float2uint_rn(b * b);
  s, __int2float_ru(s.take<int>()), __double2float_rz(s.take<double>()), __ull2double_rd(s.take<u64>());
}

KERNEL(halves) {
  Stream s(in + ITEM, out);
  __half a = __float2half(s.modest<float>()), b = __float2half_rz(s.modest<float>());
  __half2 pair = __halves2half2(a, b), other = __floats2half2_rn(s.modest<float>(), 3);
  auto put = [&](__half value) { s, static_cast<__half_raw>(value).data; };
  for (__half value : {__hfma(a, b, a), __hdiv(a, b), __hadd_sat(a, b), hsin(a), hcos(a), hexp(a), hlog(b),
                       hsqrt(b), hrsqrt(b), hfloor(a), __float2half_ru(s.take<float>())})
    put(value);
  for (__half2 value : {__hfma2(pair, other, pair), __hmul2_sat(pair, other), __h2div(pair, other), h2exp2(pair),
                        h2sin(pair), __hlt2(pair, other), __lowhigh2highlow(pair)})
    put(__low2half(value)), put(__high2half(value));
  s, __half2int_rn(a), __hgt(a, b), __half2float(b);
}

INLINE void integers(Stream s) {
  u32 a = s.take<u32>(), b = s.take<u32>(), c = s.take<u32>();
  u64 x = s.take<u64>(), y = s.take<u64>();
  s, __popc(a), __popcll(x), __clz(a), __clzll(x), __ffs(a), __ffsll(x), __brev(a), __brevll(x);
  s, __mul24((i16)a, (i8)b), __umul24(a, b), __mulhi(a, b), __umulhi(a, b), __umul64hi(x, y), __usad(a, b, c);
  s, __byte_perm(a, b, c), __funnelshift_l(a, b, c), __funnelshift_rc(a, b, c), __uhadd(a / 2, b / 2);
  s, __bitextract_u32(a, b & 15, c & 15), __bitinsert_u64(x, y, b & 31, c & 15), min(x, y), abs((int)a | 1);
}
BOTH(integers)

// These run as two groups of 128, in a row.
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL(row_scan) {
  __shared__ u32 totals[2];
  u32 sum = in[THREAD], lane = __lane_id();
  for (u32 step = 1; step < warpSize; step *= 2) {
    u32 below = __shfl_up(sum, step);
    if (lane >= step) sum += below;
  }
  if (lane == warpSize - 1) totals[threadIdx.x / warpSize] = sum;
  __syncthreads();
  out[THREAD] = sum + (threadIdx.x < warpSize ? 0 : totals[0]);
}

KERNEL(row_reduction) {
  double sum = in[THREAD];
  for (int step = warpSize / 2; step > 0; step /= 2) sum += __shfl_xor(sum, step);
  if (__lane_id() == 0) atomicAdd((double*)out, sum);
  u32 odd = in[THREAD] & 1;
  out[2 + THREAD] = __syncthreads_count(odd) + __syncthreads_and(odd) + __syncthreads_or(odd) + __any(odd) +
                    __all(odd) + __popcll(__ballot(odd)) + __shfl_down(odd, 3, 16) + __shfl(odd, 5);
}

KERNEL(row_histogram) {
  extern __shared__ u32 bins[];
  if (threadIdx.x < 16) bins[threadIdx.x] = 0;
  __syncthreads();
  for (u32 i = THREAD; i < 1000; i += gridDim.x * blockDim.x) atomicAdd(&bins[__ldg(in + i) >> 28], 1);
  __syncthreads();
  if (threadIdx.x < 16) atomicAdd(out + threadIdx.x, bins[threadIdx.x]);
  __threadfence();
  atomicInc(out + 16, 100);
  atomicMax((int*)out + 17, (int)in[THREAD]);
}

KERNEL(row_matrix_product) {
  __shared__ float left[8][16], right[16][16];
  u32 x = threadIdx.x % 16, y = threadIdx.x / 16, row = 8 * blockIdx.x + y;
  float sum = 0;
  for (u32 tile = 0; tile < 32; tile += 16) {
    left[y][x] = (i8)in[32 * row + tile + x];
    for (u32 k = y; k < 16; k += 8) right[k][x] = (i8)in[512 + 16 * (tile + k) + x];
    __syncthreads();
    for (u32 k = 0; k < 16; k++) sum = fmaf(left[y][k], right[k][x], sum);
    __syncthreads();
  }
  out[16 * row + x] = (int)sum;
}

KERNEL(row_groups) {
  namespace cg = cooperative_groups;
  __shared__ u32 values[128];
  cg::thread_block block = cg::this_thread_block();
  auto tile = cg::tiled_partition<16>(block);
  values[block.thread_rank()] = tile.shfl_down(in[THREAD], 1) + tile.thread_rank();
  block.sync();
  out[cg::this_grid().thread_rank()] = values[127 - block.thread_rank()];
  if (in[THREAD] & 1) out[256 + THREAD] = cg::coalesced_threads().thread_rank();
}

KERNEL(row_complex) {
  hipFloatComplex z = make_hipFloatComplex((i8)in[THREAD], 3);
  float4 sum = make_float4(1, 2, 3, 4) * hipCabsf(hipCdivf(hipCmulf(z, z), hipConjf(z)));
  ((float4*)out)[THREAD] = sum + make_float4(z.x, z.y, 0, 0);
}

// The clocks' values are open, but they never run backwards.
KERNEL(row_clocks) {
  long long start = clock64(), wall = __builtin_amdgcn_s_memrealtime();
  while (clock64() - start < 200) __builtin_amdgcn_s_sleep(1);
  out[THREAD] = clock() >= start && __builtin_amdgcn_s_memrealtime() >= wall;
  out[256 + THREAD] = __smid() < 1024;
}

KERNEL(row_diagnostics) {
  assert(threadIdx.x < 128);
  if (blockIdx.x > 5) printf("group %d\n", (int)blockIdx.x);
  if (blockIdx.x > 6) abort();
  memcpy(out + 4 * THREAD, in + THREAD, in[THREAD] % 13);
  memset(out + 4 * THREAD + 3, 7, in[THREAD] % 3);
}
