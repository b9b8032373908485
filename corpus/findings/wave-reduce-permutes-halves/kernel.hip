extern "C" __attribute__((global)) void k(int* out0) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out0[t] = (int)__builtin_amdgcn_wave_reduce_min_i32((int)t, 0);
}
