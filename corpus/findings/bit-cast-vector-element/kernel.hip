typedef unsigned uintx4 __attribute__((ext_vector_type(4)));
typedef short shortx2 __attribute__((ext_vector_type(2)));
typedef unsigned short ushortx2 __attribute__((ext_vector_type(2)));

extern "C" __attribute__((global)) void k(short* out0, unsigned* buf1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out0[t] = __builtin_convertvector(__builtin_bit_cast(ushortx2, (*(uintx4*)buf1)[2]), shortx2)[1];
}
