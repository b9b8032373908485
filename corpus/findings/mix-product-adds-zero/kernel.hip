extern "C" __attribute__((global)) void k(_Float16* out0, float* buf1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out0[t] = (_Float16)(buf1[0] * 0.0f);
}
