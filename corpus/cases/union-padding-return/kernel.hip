// out[0] is all of in[0]. The front end returns the union as its first member, so the bytes that
// are padding there are lost. Only the launch's `expect` can tell.
struct Padded { unsigned char tag; unsigned a; unsigned b; };
union U { Padded p; unsigned w[3]; };
static __attribute__((device)) U make(unsigned x) { U u; u.w[0] = x; u.w[1] = 1; u.w[2] = 2; return u; }
extern "C" __attribute__((global)) void k(const unsigned* in, unsigned* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out[t] = make(in[t]).w[0];
}
