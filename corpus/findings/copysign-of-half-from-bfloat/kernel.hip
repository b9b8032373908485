extern "C" __attribute__((global)) void k(_Float16* out0, unsigned short* buf1, _Float16* buf2) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out0[t] = _Float16(__builtin_copysignf16(buf2[0], (_Float16)float(__builtin_bit_cast(__bf16, (unsigned short)(buf1[0])))));
}
