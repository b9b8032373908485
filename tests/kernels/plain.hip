// Correct kernels whose results do not depend on the schedule. They run on the guessed launches.
#include "prelude.h"

typedef float float4 __attribute__((ext_vector_type(4)));

KERNEL saxpy(int n, float a, const float* __restrict__ x, float* __restrict__ y) {
  for (int i = id(); i < n; i += grid()) y[i] = a * x[i] + y[i];
}

KERNEL tree_reduction(const u32* in, u32* out) {
  SHARED u32 part[64];
  part[item()] = in[item()];
  for (u32 half = block() / 2; sync(), half > 0; half /= 2)
    if (item() < half) part[item()] += part[item() + half];
  if (item() == 0) *out = part[0];
}

KERNEL wave_scan(const u32* in, u32* out) {
  u32 sum = in[id()];
  for (u32 step = 1; step < 64; step *= 2) {
    u32 other = shuffle(sum, lane() - step);
    if (lane() >= step) sum += other;
  }
  out[id()] = sum;
}

KERNEL wave_synchronous(const u32* in, u32* out) {
  SHARED u32 row[64];
  row[lane()] = in[id()];
  __builtin_amdgcn_fence(RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(ACQUIRE, "wavefront");
  out[id()] = row[63 - lane()];
}

KERNEL dynamic_lds(const u32* in, u32* out) {
  extern SHARED u32 tile[];
  SHARED u32 first;
  if (item() == 0) first = in[99];
  tile[item()] = in[id()];
  sync();
  out[id()] = tile[block() - 1 - item()] + first;
}

KERNEL matrix_product(const float* a, const float* b, float* c) {
  SHARED float left[8][9], right[8][9];
  u32 row = item() / 8, column = item() % 8;
  float sum = 0;
  for (u32 tile = 0; tile < 3; tile++) {
    left[row][column] = a[row * 24 + tile * 8 + column];
    right[row][column] = b[(tile * 8 + row) * 8 + column];
    sync();
    for (u32 k = 0; k < 8; k++) sum = __builtin_fmaf(left[row][k], right[k][column], sum);
    sync();
  }
  c[item()] = sum;
}

KERNEL bitonic_sort(int* keys) {
  for (u32 size = 2; size <= 64; size *= 2)
    for (u32 stride = size / 2; stride > 0; stride /= 2) {
      u32 i = item(), j = i ^ stride;
      if (j > i && (keys[i] > keys[j]) == !(i & size)) {
        int held = keys[i];
        keys[i] = keys[j];
        keys[j] = held;
      }
      sync();
    }
}

struct Settings { const u32* in; u32* out; u8 shift; u64 count; float weights[3]; };
KERNEL struct_by_value(Settings s) {
  if (id() < s.count) s.out[id()] = (s.in[id()] >> s.shift) + (u32)s.weights[id() % 3];
}

struct Particle { float4 position; u16 kind; double mass; };
KERNEL struct_copies(const Particle* in, Particle* out) {
  Particle p = in[63 - id()];
  p.position = p.position.wzyx * 2 + 1;
  p.kind ^= 5;
  out[id()] = p;
}

struct Packed { u32 low : 5, middle : 11; int high : 16; };
KERNEL bit_fields(Packed* cells) {
  Packed& p = cells[id()];
  p.middle += p.low;
  p.high = p.high / 3;
}

KERNEL switch_table(const u32* in, u32* out) {
  u32 x = in[id()], r = 1;
  switch (x % 9) {
    case 0: r = 17; break;
    case 1: r = x * 3;
    case 2: r += 99; break;
    case 4: return;
    case 5: case 7: r = x >> 2; break;
    default: r = 4;
  }
  switch (x % 5) { case 0: r += 7; break; case 1: r += 70; break; case 2: r += 13; break; case 3: r += 5; }
  out[id()] = r;
}

__attribute__((constant)) u32 primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
KERNEL constant_arrays(const u32* in, u8* out) {
  static const float halves[] = {0.5f, 1.5f, 2.5f};
  u32 x = in[id()];
  out[id()] = "0123456789abcdef"[x % 16] + primes[x / 16 % 8] + (u8)halves[x % 3];
}

KERNEL private_sort(const u32* in, u32* out) {
  u32 v[9] = {};
  for (u32 i = 0; i < 9; i++) {
    u32 x = in[id() + i], j = i;
    for (; j > 0 && v[j - 1] > x; j--) v[j] = v[j - 1];
    v[j] = x;
  }
  out[id()] = v[4];
}

template <class T, int N> struct Vector {
  T v[N];
  template <class F> DEVICE T fold(F f) const { T r = v[0]; for (T x : v) r = f(r, x); return r; }
};
template <class T> __attribute__((global)) void templated(const Vector<T, 3>* in, T* out) {
  T bias = id();
  out[id()] = in[id()].fold([&](T a, T b) { return (T)(a * 3 + b + bias); });
}
template __attribute__((global)) void templated<u64>(const Vector<u64, 3>*, u64*);

static DEVICE __attribute__((noinline)) u32 gcd(u32 a, u32 b) { return b ? gcd(b, a % b) : a; }
static DEVICE u32 fibonacci(u32 n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
KERNEL recursion(const u32* in, u32* out) { out[id()] = gcd(in[id()], in[64 + id()]) + fibonacci(in[id()] % 6); }

KERNEL wide_arithmetic(const u64* in, u64* out) {
  u64 a = in[id()], b = in[64 + id()] | 1;
  out[id()] = a / b + (u64)((unsigned __int128)a * b >> 64) + __builtin_rotateleft64(a, b) + __builtin_bswap64(a);
  out[64 + id()] = __builtin_clzll(b) + __builtin_ctzll(b) + __builtin_bitreverse64(a);
}

KERNEL mathematics(const float* in, float* out, double scale) {
  float x = in[id()], y = in[64 + id()];
  out[id()] = __builtin_floorf(y) / (x * x + 1);
#if __clang_major__ >= 18  // Clang 15 takes the root of a denormal as 0.
  out[id()] += __builtin_sqrtf(__builtin_fabsf(x));
#endif
  out[64 + id()] = __builtin_fminf(x, y) + (float)(scale / y) + __builtin_copysignf(1, y);
  out[128 + id()] = (float)((_Float16)x * (_Float16)y) + __builtin_rintf(x);
}

KERNEL mandelbrot(u32* out, u32 limit) {
  float cx = (float)(id() % 8) / 3 - 2, cy = (float)(id() / 8) / 4 - 1, x = 0, y = 0;
  u32 n = 0;
  for (; n < limit && __builtin_expect(x * x + y * y < 4, 1); n++) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
  }
  out[id()] = n;
}

KERNEL binary_search(const u32* keys, int* out, long count, bool upper) {
  long low = 0, high = count;
  while (low < high) {
    long middle = (low + high) / 2;
    if (upper ? keys[middle] <= id() : keys[middle] < id()) low = middle + 1; else high = middle;
  }
  out[id()] = low;
}

KERNEL byte_copies(const u8* in, u8* out) {
  __builtin_memcpy(out + 40 * id(), in + 3 * id(), in[id()] % 20);
  __builtin_memset(out + 40 * id() + 20, id(), 13);
}

typedef int Descriptor __attribute__((ext_vector_type(8)));
extern "C" DEVICE float4 load_2d(int, int, int, Descriptor, int, int) __asm("llvm.amdgcn.image.load.2d.v4f32.i32");
KERNEL image_read(float4* out, const Descriptor* images) { out[id()] = load_2d(15, id(), id() % 5, images[1], 0, 0); }
