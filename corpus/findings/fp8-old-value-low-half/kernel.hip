extern "C" __attribute__((global)) void k(unsigned* out0) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out0[t] = unsigned(__builtin_amdgcn_cvt_pk_fp8_f32(0.0f, 0.0f, 1u, false));
}
