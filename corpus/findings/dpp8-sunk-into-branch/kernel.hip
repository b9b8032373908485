extern "C" __attribute__((global)) void k(int* out0, unsigned* buf1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  int v0 = int(__builtin_amdgcn_mov_dpp8(1, 044256256));
  if ((bool)buf1[t]) {
    out0[t] = v0;
  }
}
