extern "C" __attribute__((global)) void k(_Float16* buf0) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  buf0[t] = (_Float16)((_Float16)0.0f * (_Float16)((_Float16)0.0f - (_Float16)t));
}
