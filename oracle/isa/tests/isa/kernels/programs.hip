// Each kernel runs as one group of 100, and leaves one word for each work-item.

#define BARRIER() \
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); \
  __builtin_amdgcn_s_barrier(); \
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup")
#define RELAXED __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT

KERNEL(collatz) {
  u32 steps = 0;
  for (u32 n = TID + 1; n != 1; steps++) n = n & 1 ? 3 * n + 1 : n / 2;
  out[TID] = steps;
}

KERNEL(cases) {
  u32 t = TID, value = in[t];
  switch (t % 5) {
    case 0: value += 3;
    case 1: value *= 5; break;
    case 3: return;
    default: value ^= in[0];
  }
  out[t] = value;
}

DEVICE __attribute__((noinline)) u32 fibonacci(u32 n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

KERNEL(recursion) { out[TID] = fibonacci(TID % 8); }

DEVICE __attribute__((noinline)) static u32 twice(u32 x) { return 2 * x + TID; }
DEVICE __attribute__((noinline)) static u32 negate(u32 x) { return -x; }
DEVICE u32 (*operations[])(u32) = {twice, negate};

KERNEL(pointers_to_functions) { out[TID] = operations[TID & 1](in[TID]); }

__attribute__((constant)) u16 squares[] = {0, 1, 4, 9, 16};
DEVICE u32 counters[100];

KERNEL(globals) {
  const u8 primes[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31};
  counters[TID] += squares[TID % 5] + primes[TID % 11];
  BARRIER();
  out[TID] = counters[99 - TID];
}

KERNEL(private_arrays) {
  u8 bytes[70];
  u32 words[8];
  for (u32 i = 0; i < 70; i++) bytes[i] = in[i] + TID;
  for (u32 i = 0; i < 8; i++) words[i] = in[i] ^ TID;
  words[in[1] % 8] = 5;
  out[TID] = (i8)bytes[TID % 70] + words[TID % 8] + words[in[2] % 8];
}

KERNEL(any_address_space) {
  SHARED u32 shared[100];
  u32 t = TID, own = 0;
  u32* p = t % 3 == 0 ? &own : t % 3 == 1 ? shared + t : out + t;
  *(volatile u32*)p = in[t];
  out[t] = *(volatile u32*)p + 1;
}

KERNEL(neighbours) {
  SHARED u16 halves[100];
  SHARED u64 wide[100];
  u32 t = TID;
  halves[t] = in[t] >> 16;
  wide[t] = (u64)t << 32;
  BARRIER();
  out[t] = (halves[99 - t] << 16 | halves[t]) + (wide[t / 2] >> 32) + (wide[t / 2 + 9] >> 32);
}

// Clang 15 cannot select a byte's atomic at -O0.
#if __clang_major__ > 15
typedef u8 narrow;
#else
typedef u32 narrow;
#endif

KERNEL(atomics) {
  SHARED u32 most;
  SHARED f32 sum;
  SHARED narrow bytes[4];
  u32 t = TID;
  if (t == 0) most = 0, sum = 0, bytes[1] = 0;
  BARRIER();
  __hip_atomic_fetch_max(&most, t, RELAXED);
  __hip_atomic_fetch_add(&sum, 0.5f * t, RELAXED);
  __hip_atomic_fetch_add(bytes + 1, (narrow)(t & 3), RELAXED);
  __hip_atomic_fetch_add((u64*)(out + 100), (u64)in[0] << 8, RELAXED);
  __hip_atomic_fetch_add((f32*)(out + 102), 2.0f, RELAXED);
  BARRIER();
  out[t] = most + (u32)sum + bytes[1] + __hip_atomic_load(out + 101, RELAXED) +
           (u32)__hip_atomic_load((f32*)(out + 102), RELAXED);
}

KERNEL(lanes) {
  u32 t = TID;
  u64 odd = __builtin_amdgcn_uicmp(t & 1, 0, 33);
  u32 before = __builtin_amdgcn_mbcnt_hi(odd >> 32, __builtin_amdgcn_mbcnt_lo(odd, 0));
  u32 left = __builtin_amdgcn_update_dpp(777, t, 0x111, 15, 15, false);
  out[t] = before + __builtin_amdgcn_readlane(t, 5) + left + __builtin_amdgcn_ds_bpermute(4 * (t ^ 1), t);
}

KERNEL(spills) {
  u32 values[80], sum = 0;
#pragma unroll
  for (u32 i = 0; i < 80; i++) values[i] = ((const volatile u32*)in)[(TID + i) % 100];
#pragma unroll
  for (u32 i = 0; i < 80; i++) sum = sum * 3 + values[79 - i] + ((const volatile u32*)in)[0];
  out[TID] = sum;
}

KERNEL(halves) {
  typedef _Float16 h2 __attribute__((ext_vector_type(2)));
  typedef i16 s2 __attribute__((ext_vector_type(2)));
  h2 h = {(_Float16)TID, (_Float16)(in[TID] & 7)};
  s2 s = __builtin_bit_cast(s2, in[TID]);
  h = h * h.yy - (_Float16)2;
  s = (s >> (s2){3, 1}) + s.yx;
  out[TID] = (i32)((f32)h.x * 2 + (f32)(h.y / (_Float16)0.5)) + __builtin_bit_cast(u32, s);
}

KERNEL(geometry) {
  out[TID] = __builtin_amdgcn_workgroup_size_x() + 1000 * __builtin_amdgcn_grid_size_x() +
             __builtin_amdgcn_workitem_id_y() + __builtin_amdgcn_workgroup_id_z();
}
