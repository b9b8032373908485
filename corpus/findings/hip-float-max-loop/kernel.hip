#include <hip/hip_runtime.h>

extern "C" __global__ void k(float* buf0) {
  unsigned t = threadIdx.x;
  atomicMax(&buf0[t], 0.0f);
}
