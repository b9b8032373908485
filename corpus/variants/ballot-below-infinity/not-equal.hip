extern "C" __attribute__((global)) void k(unsigned long long* out, float* in) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[t] = __builtin_amdgcn_ballot_w64(__builtin_islessgreater(in[t], 1.0f));
}
