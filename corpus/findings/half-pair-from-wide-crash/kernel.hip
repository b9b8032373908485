typedef _Float16 halfx2 __attribute__((ext_vector_type(2)));
typedef _Float16 halfx3 __attribute__((ext_vector_type(3)));

extern "C" __attribute__((global)) void k(_Float16* buf0) {
  halfx3 v0 = {};
  unsigned v1 = __builtin_bit_cast(unsigned, halfx2{buf0[0], v0[1]});
}
