extern "C" __attribute__((device)) void load_to_lds(__attribute__((address_space(1))) void*, __attribute__((address_space(3))) void*, int size, int offset, int)
    __asm("llvm.amdgcn.global.load.lds");

extern "C" __attribute__((global)) void k(unsigned* buf1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  __attribute__((shared)) unsigned lds0[32];
  load_to_lds((__attribute__((address_space(1))) void*)(&buf1[t + 6]), (__attribute__((address_space(3))) void*)(&lds0[t & 0xffffffe0u]), 4, 0, 0);
  load_to_lds((__attribute__((address_space(1))) void*)(&buf1[t + 1]), (__attribute__((address_space(3))) void*)(&lds0[t & 0xffffffe0u]), 4, 0, 0);
}
