// What HIP's headers would give these kernels.
#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE __attribute__((device))
#define SHARED __attribute__((shared))
#define RELAXED __ATOMIC_RELAXED
#define ACQUIRE __ATOMIC_ACQUIRE
#define RELEASE __ATOMIC_RELEASE
#define GROUP __HIP_MEMORY_SCOPE_WORKGROUP
#define AGENT __HIP_MEMORY_SCOPE_AGENT

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;

static DEVICE u32 item() { return __builtin_amdgcn_workitem_id_x(); }
static DEVICE u32 lane() { return item() % 64; }
static DEVICE u32 group() { return __builtin_amdgcn_workgroup_id_x(); }
static DEVICE u32 block() { return __builtin_amdgcn_workgroup_size_x(); }
static DEVICE u32 grid() { return __builtin_amdgcn_grid_size_x(); }
static DEVICE u32 id() { return group() * block() + item(); }
static DEVICE u32 hash(u32 x) { return (x * 2654435761u) ^ (x * 40503u >> 3); }
static DEVICE u64 ballot(bool p) { return __builtin_amdgcn_uicmp(p, 0, 33); }
static DEVICE u32 shuffle(u32 x, u32 from) { return __builtin_amdgcn_ds_bpermute(4 * (from % 64), x); }

static DEVICE void sync() {
  __builtin_amdgcn_fence(RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(ACQUIRE, "workgroup");
}

template <class T> static DEVICE T add(T* p, T x) { return __hip_atomic_fetch_add(p, x, RELAXED, AGENT); }

template <class T> static DEVICE T cas(T* p, T expected, T desired, int order = RELAXED) {
  __hip_atomic_compare_exchange_strong(p, &expected, desired, order, RELAXED, AGENT);
  return expected;
}
