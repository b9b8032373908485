extern "C" __attribute__((global)) void k(unsigned long long* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[t] = (unsigned long long)t * 0x7ffffffffffffffeULL;
}
