// PCIe has no atomic or, so on such memory this must be a compare-exchange loop and not global_atomic_or.
extern "C" __attribute__((global)) void k(unsigned* cell) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  [[clang::atomic(remote_memory, fine_grained_memory)]] {
    __hip_atomic_fetch_or(cell + t, 1u << (t & 31), __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM);
  }
}
