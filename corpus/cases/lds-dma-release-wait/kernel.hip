// The load counts in vmcnt, so a wait for that must precede the barrier. Without it, the second wave may
// read the tile before it is written.
typedef __attribute__((address_space(1))) void* Global;
typedef __attribute__((address_space(3))) void* Local;
extern "C" __attribute__((device)) void load_to_lds(Global from, Local to, int bytes, int offset, int policy)
    __asm("llvm.amdgcn.global.load.lds");
extern "C" __attribute__((global)) void k(unsigned* in, unsigned* out) {
  __attribute__((shared)) unsigned tile[64];
  unsigned t = __builtin_amdgcn_workitem_id_x();
  if (t < 64) load_to_lds((Global)(in + t), (Local)tile, 4, 0, 0);
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  if (t >= 64) out[t - 64] = tile[t - 64];
}
