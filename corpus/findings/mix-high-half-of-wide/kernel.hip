typedef _Float16 halfx4 __attribute__((ext_vector_type(4)));
extern "C" __attribute__((global)) void k(_Float16* out0, halfx4* buf1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  halfx4 v = buf1[t];
  out0[t] = (_Float16)((float)v[1] + 0.0f);
}
