// Only the low four bits are extended, so the byte 0x0f gives -1. The code extends all eight, and stores 15.
typedef unsigned Resource __attribute__((ext_vector_type(4)));
extern "C" __attribute__((device)) unsigned char buffer_byte(Resource buffer, int offset, int scalar_offset, int policy)
    __asm("llvm.amdgcn.raw.buffer.load.i8");
extern "C" __attribute__((global)) void k(const unsigned char* in, int* out) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  unsigned long long base = (unsigned long long)in;
  Resource buffer = {(unsigned)base, (unsigned)(base >> 32) & 0xffff, 256, 0x20000};
  out[t] = (int)((unsigned)buffer_byte(buffer, t, 0, 0) << 28) >> 28;
}
