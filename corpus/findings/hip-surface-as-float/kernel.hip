#include <hip/hip_runtime.h>

extern "C" __global__ void k(unsigned* buf0, unsigned* buf1, hipSurfaceObject_t image0) {
  unsigned t = threadIdx.x;
  surf2Dwrite(make_int4(0, 0, 1, 0), image0, buf0[t] * 16, buf1[t]);
}
