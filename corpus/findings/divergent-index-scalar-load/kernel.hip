typedef unsigned uintx16 __attribute__((ext_vector_type(16)));

extern "C" __attribute__((global)) void k(unsigned* out, uintx16* in) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[t] = __builtin_elementwise_max(in[0], in[1])[t % 16];
}
