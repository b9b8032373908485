typedef _Float16 halfx2 __attribute__((ext_vector_type(2)));

extern "C" __attribute__((global)) void k(_Float16* out0, unsigned* buf1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  halfx2 v0 = __builtin_elementwise_abs(halfx2{(_Float16)t, (_Float16)-0.11975098f});
  out0[buf1[t]] = v0[0];
  out0[t] = v0[1];
}
