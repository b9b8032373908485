extern "C" __attribute__((global)) void k(double* sums) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  double* past = sums + t + 1;
  __hip_atomic_fetch_add(past - 1, 1.0, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
