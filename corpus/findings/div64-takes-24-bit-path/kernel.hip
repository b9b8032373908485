extern "C" __attribute__((global)) void k(int* buf0, signed char* buf1, long long* out2) {
  unsigned g = __builtin_amdgcn_workgroup_id_x() * 256 + __builtin_amdgcn_workitem_id_x();
  out2[g] = (long long)buf0[g] / (long long)buf1[g];
}
