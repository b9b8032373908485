extern "C" __attribute__((global)) void k(float* buf0) {
  if ((signed char)(int)__builtin_bit_cast(unsigned, ((volatile float*)buf0)[0]) >= (signed char)0) {
  }
}
