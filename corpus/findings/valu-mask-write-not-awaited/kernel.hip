extern "C" __attribute__((global)) void k(int* out0, unsigned* buf1, unsigned* out2) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned g = __builtin_amdgcn_workgroup_id_x() * 64 + t;
  out0[g] = 0;
  out2[t] = (unsigned)(bool)buf1[0];
}
