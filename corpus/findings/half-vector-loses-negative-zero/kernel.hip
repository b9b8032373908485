typedef _Float16 halfx4 __attribute__((ext_vector_type(4)));

extern "C" __attribute__((global)) void k(_Float16* buf0, _Float16* out1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out1[t] = halfx4{buf0[0], (_Float16)-0.0f, (_Float16)0.0f, (_Float16)0.0f}[1];
}
