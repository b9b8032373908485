// 0xfffffe % 3 is 2. The division through floats overshoots by one and is only ever corrected
// upwards, which gives 0xffffff.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned a = in[t] & 0xffffff, b = (in[64+t] & 0xffffff) | 1;
  out[t] = a % b;
}
