// On the host, Rec has 12 bytes and v lies at 8. The device gives 8 and 4. Linux and Windows are
// meant to differ here, so only the host's layout can tell.
struct Flags { unsigned char a : 3; unsigned b : 5; };
struct Rec { Flags f; unsigned v; };
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[t] = ((const Rec*)in)[t].v;
  if (t == 0) out[64] = sizeof(Rec);
}
