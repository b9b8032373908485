// The end of the first branch leaves SCC live, so the machine verifier accepts the wrong code.
extern "C" __attribute__((global)) void k(
    unsigned* first, unsigned* out, unsigned long long* wide, unsigned* flag,
    unsigned long long* in, int* bound) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned above = 0;
  first[t] = 0;
  wide[t] = t ? in[0] : 0;
  unsigned set = (bool)flag[0];
  if (!flag[0] && (int)set >= bound[0]) above = 1;
  out[t] = above + set;
}
