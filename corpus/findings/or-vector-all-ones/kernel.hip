typedef unsigned uintx2 __attribute__((ext_vector_type(2)));

extern "C" __attribute__((global)) void k(uintx2* out, uintx2* in) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[t] = uintx2{t, ~0u} | in[t];
}
