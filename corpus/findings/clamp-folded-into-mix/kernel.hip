extern "C" __attribute__((global)) void k(_Float16* buf0, float* buf1, unsigned* buf2) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  __hip_atomic_exchange(&buf0[buf2[t]], _Float16(__builtin_fminf16(_Float16(__builtin_fmaxf16((_Float16)__builtin_fmaf(15.0f, 9.0f, buf1[0]), (_Float16)0.0f)), (_Float16)1.0f)), __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
