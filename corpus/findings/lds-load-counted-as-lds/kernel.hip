extern "C" __attribute__((device)) void load_to_lds(__attribute__((address_space(1))) void*, __attribute__((address_space(3))) void*, int size, int offset, int)
    __asm("llvm.amdgcn.global.load.lds");

extern "C" __attribute__((global)) void k(double* buf1, float* buf3, unsigned* out4) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  __attribute__((shared)) unsigned lds0[128];
  __attribute__((shared)) float lds2[128];
  lds0[t] = 0u;
  __hip_atomic_fetch_max(buf1, 0.0, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  load_to_lds((__attribute__((address_space(1))) void*)(&buf3[0]), (__attribute__((address_space(3))) void*)(&lds2[t & 0xffffffc0u]), 4, 0, 0);
  out4[t] = lds0[t];
}
