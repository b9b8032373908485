extern "C" __attribute__((global)) void k(unsigned long long* out, unsigned long long* in) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned amount;
  asm volatile("" : "={v7}"(amount) : "0"(t));
  out[t] = in[t] << amount;
}
