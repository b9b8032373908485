// The front end compares the floats with `icmp`, which is invalid IR. Release builds carry on, and
// return NaN for the maximum of NaN and 2.0.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  float* cell = (float*)out + t;
  cell[64] = __atomic_max_fetch(cell, ((const float*)in)[t], __ATOMIC_RELAXED);
}
