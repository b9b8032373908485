extern "C" __attribute__((global)) void k(float* out0) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out0[t] = float(__builtin_amdgcn_cvt_pk_f32_bf8(0x1010101u, true)[1]);
}
