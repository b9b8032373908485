extern "C" __attribute__((global)) void k(int* out0) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out0[t] = __builtin_amdgcn_ds_bpermute(0, (int)t);
}
