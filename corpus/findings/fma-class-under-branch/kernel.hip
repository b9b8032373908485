extern "C" __attribute__((global)) void k(_Float16* out0, _Float16* buf1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out0[t] = (_Float16)((_Float16(__builtin_fmaf16(buf1[0], buf1[0], (_Float16)-__builtin_inff())) <= (_Float16)0.0f ? _Float16(__builtin_fmaf16(buf1[0], buf1[0], (_Float16)-__builtin_inff())) : (_Float16)0.0f) * (_Float16)0.0f);
}
