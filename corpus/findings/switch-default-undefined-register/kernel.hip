extern "C" __attribute__((global)) void k(float* out0, long long* out1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned g = __builtin_amdgcn_workgroup_id_x() * 64 + t;
  switch (t) {
  default: {
    out0[g] = 0.0f;
  }  // falls through
  case 2: {
    out1[g] = 0LL;
  } break;
  case 0: {
  } break;
  }
}
