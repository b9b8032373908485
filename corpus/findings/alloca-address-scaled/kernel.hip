extern "C" __attribute__((global)) void k(unsigned* out1, unsigned* buf2) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned* own0 = (unsigned*)__builtin_alloca((2 + __builtin_amdgcn_workgroup_id_x()) * sizeof(unsigned));
  for (int i = 0; i < 2; i++) own0[i] = 0;
  own0[own0[buf2[0]]] = 0u;
  out1[t] = own0[0];
}
