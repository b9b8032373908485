extern "C" __attribute__((global)) void k(
    unsigned short* buf0, unsigned* buf1, float* out2, unsigned short* out4,
    unsigned* buf5, unsigned* buf6, unsigned* buf7, unsigned* buf8) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned own3[3] = {};
  float v0 = float(__builtin_bit_cast(__bf16, (unsigned short)(__builtin_bit_cast(unsigned short, __bf16(float(__builtin_bit_cast(__bf16, (unsigned short)((unsigned short)((unsigned)buf0[0] & 0xbfff)))) - float(__builtin_bit_cast(__bf16, (unsigned short)((unsigned short)(buf6[0] & 1)))))))));
  out4[t] = (unsigned short)0;
  ((bool)buf5[0] ? buf1 : own3)[0] = 0u;
  out2[buf7[t]] = float(__builtin_bit_cast(__bf16, (unsigned short)(__builtin_bit_cast(unsigned short, __bf16(float(__builtin_bit_cast(__bf16, (unsigned short)((unsigned short)((unsigned)buf0[0] & 1)))) * float(__builtin_bit_cast(__bf16, (unsigned short)((unsigned short)(t & 1)))))))));
  unsigned* p1 = (bool)t ? &buf1[buf8[0]] : own3;
  out2[t] = v0;
}
