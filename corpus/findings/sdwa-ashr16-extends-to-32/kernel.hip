typedef signed char charx4 __attribute__((ext_vector_type(4)));
typedef unsigned short ushortx4 __attribute__((ext_vector_type(4)));
typedef float floatx4 __attribute__((ext_vector_type(4)));

extern "C" __attribute__((global)) void k(unsigned* buf0, float* out1, unsigned* buf2, unsigned* buf3) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  floatx4 v0 = __builtin_convertvector(__builtin_convertvector(__builtin_bit_cast(charx4, buf0[t]), ushortx4), floatx4);
  (&out1[buf2[t]])[1] = v0[1];
  out1[buf3[t]] = v0[3];
}
