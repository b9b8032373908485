typedef unsigned uintx2 __attribute__((ext_vector_type(2)));

extern "C" __attribute__((global)) void k(unsigned long long* buf0, unsigned* out2, unsigned* buf3, unsigned* buf4) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned long long own1[4] = {};
  unsigned v0 = (unsigned)__builtin_amdgcn_wave_reduce_add_u32(__builtin_bit_cast(uintx2, (unsigned long long)buf4[0])[buf3[0]], 2);
  (buf4[0] <= 1 ? &buf0[t] : own1)[0] = (unsigned long long)buf4[0];
  out2[t] = v0;
}
