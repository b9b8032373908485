typedef float floatx2 __attribute__((ext_vector_type(2)));

extern "C" __attribute__((global)) void k(float* out0, long long* buf1, unsigned* buf2, unsigned* buf3) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  floatx2 v0 = -__builtin_bit_cast(floatx2, buf1[t]);
  out0[buf2[t]] = v0[0];
  (&out0[buf3[t]])[1] = v0[1];
}
