typedef unsigned short ushortx2 __attribute__((ext_vector_type(2)));

extern "C" __attribute__((global)) void k() {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned short v0 = (ushortx2{(unsigned short)0, (unsigned short)t} | ushortx2{(unsigned short)0, (unsigned short)1})[1];
}
