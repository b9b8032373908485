static __attribute__((device, always_inline)) inline void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

extern "C" __attribute__((global)) void k(unsigned long long* out0, unsigned* buf1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned g = __builtin_amdgcn_workgroup_id_x() * 64 + t;
  unsigned long long v0 = 0;
  switch ((buf1[0] & 3) + 5) {
  case 7: {
    barrier();
  } break;
  case 5: {
    barrier();
  }  // falls through
  case 6: case 8: {
    v0 = (unsigned long long)t;
  } break;
  }
  out0[g] = v0;
}
