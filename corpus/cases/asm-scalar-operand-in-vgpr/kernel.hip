// The constraint asks for an SGPR, so the word must go through v_readfirstlane_b32. It stays in a VGPR,
// and the assembler refuses the instruction.
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  __attribute__((shared)) unsigned word;
  unsigned t = __builtin_amdgcn_workitem_id_x(), ones;
  if (t == 0) word = in[0];
  __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront");
  __asm("s_bcnt1_i32_b32 %0, %1" : "=s"(ones) : "s"(word) : "scc");
  out[t] = ones;
}
