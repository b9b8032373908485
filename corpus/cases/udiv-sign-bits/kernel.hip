// 0xfffffffd % 7 is 1. The back end counts the sign bits as leading zeros and divides in 24 bits,
// which gives 0x7f3d.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[t] = (unsigned)(short)in[t] % (unsigned char)in[64+t];
}
