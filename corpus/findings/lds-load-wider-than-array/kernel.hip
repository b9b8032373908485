extern "C" __attribute__((device)) void load_to_lds(__attribute__((address_space(1))) void*, __attribute__((address_space(3))) void*, int size, int offset, int)
    __asm("llvm.amdgcn.global.load.lds");

static __attribute__((device, always_inline)) inline void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

extern "C" __attribute__((global)) void k(unsigned* buf0, float* out2, unsigned* buf3, float* buf4) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  __attribute__((shared)) float lds1[32];
  lds1[t] = 0.0f;
  barrier();
  load_to_lds((__attribute__((address_space(1))) void*)(&buf4[0]), (__attribute__((address_space(3))) void*)(&lds1[t & 0xffffffc0u]), 4, 0, 0);
  buf0[buf3[t]] = 0u;
  out2[t] = lds1[t];
}
