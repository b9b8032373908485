// GlobalISel chooses between the two halves of the wave by bit 3 of the lane, and should go by bit 5.
// Lanes 0 and 1 store 40 and 1, and should store 8 and 33.
extern "C" __attribute__((device)) unsigned shuffle(unsigned value, unsigned lane) __asm("llvm.amdgcn.wave.shuffle.i32");
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[t] = shuffle(t, in[t]);
}
