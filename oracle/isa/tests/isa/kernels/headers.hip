// Debian's HIP 5.2 headers, with what they need and later releases of clang no longer supply.

#if __clang_major__ >= 21
#define __AMDGCN_WAVEFRONT_SIZE 64
extern "C" __attribute__((device)) double __ocml_floor_f64(double), __ocml_ceil_f64(double),
    __ocml_rint_f64(double), __ocml_trunc_f64(double);
#endif

#if __clang_major__ >= 22
#pragma push_macro("__CLANG_HIP_RUNTIME_WRAPPER_INCLUDED__")
#undef __CLANG_HIP_RUNTIME_WRAPPER_INCLUDED__
#include <hip/amd_detail/hip_fp16_math_fwd.h>
#pragma pop_macro("__CLANG_HIP_RUNTIME_WRAPPER_INCLUDED__")
extern "C" __attribute__((device)) float __ockl_fdot2(__2f16, __2f16, float, bool);
#endif

#include <hip/hip_runtime.h>

#if __clang_major__ >= 21
extern "C" __device__ void __atomic_work_item_fence(__cl_mem_fence_flags, __memory_order, __memory_scope) {
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
}
#endif

#if __clang_major__ >= 23
extern "C" {
__constant__ bool __oclc_daz_opt = false, __oclc_correctly_rounded_sqrt32 = true;
}
#endif

#include <hip/hip_complex.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>
