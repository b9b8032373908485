// With a = 3 and b = 9, out[64 + t] is 2. The s_and that sets SCC is deleted while an s_cselect
// still reads it.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  long long a = ((const long long*)in)[64], b = ((const long long*)in)[65];
  bool lt = a < b;
  long long e = a - lt;
  if (!lt) out[t] = in[t] + (e >> 4);
  out[64+t] = e;
}
