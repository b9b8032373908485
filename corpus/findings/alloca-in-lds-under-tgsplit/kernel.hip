extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 64))) void k(unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned own[2] = {5, t};
  out[t] = own[t & 1];
}
