typedef _Float16 halfx3 __attribute__((ext_vector_type(3)));
typedef _Float16 halfx8 __attribute__((ext_vector_type(8)));

extern "C" __attribute__((global)) void k() {
  halfx3 v0 = {};
  halfx8 v1 = halfx8{(_Float16)__builtin_fmaf((float)v0[1], 0.0f, 0.0f), (_Float16)0.0f, (_Float16)0.0f, (_Float16)0.0f, (_Float16)0.0f, (_Float16)0.0f, (_Float16)0.0f, (_Float16)0.0f};
}
