typedef _Float16 halfx2 __attribute__((ext_vector_type(2)));

extern "C" __attribute__((global)) void k(unsigned* buf0, _Float16* buf1, _Float16* out2) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned g = __builtin_amdgcn_workgroup_id_x() * 64 + t;
  out2[t] = _Float16(__builtin_fmaxf16(_Float16(__builtin_fminf16(__builtin_bit_cast(halfx2, buf0[g + 1])[0], _Float16(__builtin_fmaxf16(buf1[g], (_Float16)4.0f)))), _Float16(__builtin_fminf16((_Float16)0.0f, _Float16(__builtin_fmaxf16(__builtin_bit_cast(halfx2, buf0[g + 1])[0], _Float16(__builtin_fmaxf16(buf1[g], (_Float16)4.0f))))))));
}
