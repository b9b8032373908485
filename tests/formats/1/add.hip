extern "C" __attribute__((global)) void add(const unsigned* in, unsigned* out, unsigned n) {
  unsigned row = __builtin_amdgcn_workgroup_id_x() * 4 + __builtin_amdgcn_workitem_id_y();
  unsigned t = row * 16 + __builtin_amdgcn_workitem_id_x();
  out[t] = in[t] + n;
}
