extern "C" __attribute__((global)) void k(unsigned long long* out0, float* buf1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out0[t] = __builtin_amdgcn_ballot_w64(__builtin_islessgreater(buf1[t], __builtin_inff()));
}
