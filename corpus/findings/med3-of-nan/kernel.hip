extern "C" __attribute__((global)) void k(_Float16* out0, _Float16* buf1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out0[t] = _Float16(__builtin_fmaxf16(_Float16(__builtin_fminf16(buf1[0], (_Float16)4.0f)), _Float16(__builtin_fminf16((_Float16)0.0f, _Float16(__builtin_fmaxf16(buf1[0], (_Float16)4.0f))))));
}
