// The high half of the mask is copied from exec_hi, which a wave of 32 does not define.
// It should be 0.
extern "C" __attribute__((global)) void k(unsigned long long* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  if (t & 1) out[t] = __builtin_amdgcn_uicmp(1, 0, 33);  // 33 is "not equal"
}
