extern "C" __attribute__((global)) void k(unsigned short* out0) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned v0 = (unsigned)((unsigned long long)t + ((unsigned long long)__builtin_amdgcn_ballot_w32((bool)t)));
  for (unsigned i1 = 0; i1 < 8; i1++) {
    if (v0 == (unsigned)__builtin_amdgcn_readfirstlane((int)v0)) {
      out0[t] = (unsigned short)0;
      break;
    }
  }
}
