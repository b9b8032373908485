extern "C" __attribute__((global)) void k(unsigned* out0, int* out1) {
  unsigned g = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
  out1[g] = 0;
  out0[g] = 0u;
}
