// Group 0 reads b, and group 1 reads a. The shift that gives an array its address overwrites SCC before
// the select, so both read a.
static __attribute__((device, noinline)) unsigned pick(unsigned i) {
  volatile unsigned a[40], b[40];
  a[i] = 1;
  b[i] = 2;
  volatile unsigned* p = __builtin_amdgcn_workgroup_id_x() ? a : b;
  return p[i];
}
extern "C" __attribute__((global)) void k(unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[32 * __builtin_amdgcn_workgroup_id_x() + t] = pick(t);
}
