typedef float floatx3 __attribute__((ext_vector_type(3)));

extern "C" __attribute__((global)) void k(float* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[t] = floatx3{1.0f, 2.0f, 3.0f}[t % 3];
}
