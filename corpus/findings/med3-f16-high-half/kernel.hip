typedef _Float16 halfx2 __attribute__((ext_vector_type(2)));

extern "C" __attribute__((global)) void k(
    float* buf0, unsigned* buf1, unsigned short* buf2, _Float16* buf3,
    unsigned* buf4) {
  __hip_atomic_store(buf2, (unsigned short)0, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  __hip_atomic_exchange(buf3, _Float16(__builtin_fminf16(_Float16(__builtin_fmaxf16((_Float16)__builtin_fmaf((float)__builtin_bit_cast(halfx2, buf1[0])[1], buf0[0], buf0[buf4[0] & 1]), (_Float16)0.0f)), (_Float16)0.0f)), __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
