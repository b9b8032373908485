#define DEVICE __attribute__((device)) static

struct Settings { char scale; long long offset; };
struct Packed { unsigned low : 3, high : 9; short parts[9]; };

DEVICE __attribute__((noinline)) Packed pack(unsigned t) {
  Packed p;
  p.low = t;
  for (int i = 0; i < 9; i++) p.parts[i] = t * i;
  return p;
}

DEVICE __attribute__((noinline)) unsigned unpack(Packed p, unsigned i) { return p.low + p.parts[i]; }

DEVICE unsigned lookup(unsigned t) {
  switch (t % 5) {
    case 0: return 11;
    case 1: return 3;
    case 2: return 47;
    case 3: return 20;
    default: return 9;
  }
}

extern "C" __attribute__((global)) void k(unsigned long long* out, Settings settings) {
  __attribute__((shared)) unsigned reversed[128];
  __attribute__((shared)) float total;
  unsigned t = __builtin_amdgcn_workitem_id_x(), size = __builtin_amdgcn_workgroup_size_x();
  unsigned long long* mine = out + 6 * (__builtin_amdgcn_workgroup_id_x() * size + t);

  if (t == 0) total = 0;
  reversed[size - 1 - t] = t;
  __builtin_amdgcn_s_barrier();
  __hip_atomic_fetch_add(&total, 0.5f * t, __ATOMIC_RELAXED, 3);
  __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup");
  __builtin_amdgcn_s_barrier();
  mine[0] = reversed[t] + (unsigned)total;
  mine[1] = unpack(pack(t), t % 9);
  mine[2] = lookup(t) * settings.scale + settings.offset + __builtin_amdgcn_grid_size_x();
  unsigned long long squares = 0;
  for (unsigned long long i = 0; i < t; i++) squares += i * i;
  mine[3] = squares;
  unsigned own = 7;
  unsigned* either = t & 1 ? &own : &reversed[t];
  *either += 100;
  mine[4] = own;
  if (t % 3 == 0) mine[5] = __builtin_amdgcn_uicmp(t, 70, 36);
}
