extern "C" __attribute__((device)) void load_to_lds(__attribute__((address_space(1))) void*, __attribute__((address_space(3))) void*, int size, int offset, int)
    __asm("llvm.amdgcn.global.load.lds");

extern "C" __attribute__((global)) void k(int* buf0, int* out2) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  __attribute__((shared)) int lds1[32];
  load_to_lds((__attribute__((address_space(1))) void*)(&buf0[0]), (__attribute__((address_space(3))) void*)(&lds1[t & 0xffffffe0u]), 4, 0, 0);
  out2[t] = lds1[t];
}
