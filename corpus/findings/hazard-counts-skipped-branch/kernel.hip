typedef unsigned long long Word;
extern "C" __attribute__((global)) void k(Word* steps, unsigned* flags, unsigned n, Word* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  Word p = 0;
  if (flags[t]) flags[t] = 0;
  if (n) {
    p = (Word)steps;
#pragma nounroll
    for (unsigned i = 0; i < n; i++) {
      Word q = p + ((Word __attribute__((address_space(1)))*)p)[t];
      p = (unsigned)__builtin_amdgcn_readfirstlane(q) | (Word)(unsigned)__builtin_amdgcn_readfirstlane(q >> 32) << 32;
    }
  }
  out[t] = p;
}
