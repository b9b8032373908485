extern "C" __attribute__((global)) void k(unsigned long long* out0, unsigned* out1, unsigned* buf2) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  for (unsigned i0 = 0; i0 < 8; i0++) {
    out0[t] = __builtin_amdgcn_ballot_w64(true);
    if ((bool)t) {
      break;
    }
  }
  out1[t] = 0u;
  unsigned long long v1 = (unsigned long long)(bool)buf2[0];
  if (!((bool)buf2[0])) {
    out0[t] = v1;
  }
  out0[t] = v1;
}
