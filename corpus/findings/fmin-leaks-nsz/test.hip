// REQUIRES: amdgpu-registered-target
// RUN: %clang_cc1 -triple amdgcn-amd-amdhsa -aux-triple x86_64-pc-linux-gnu -target-cpu gfx90a -x hip -fcuda-is-device -O2 -ffp-contract=off -disable-llvm-passes -emit-llvm -o - %s | FileCheck %s

// The front end marks `uitofp` as nsz, which causes a zero of the wrong sign
// On 1 group of 64 threads with the inputs of main.hip, out0[0] is -0.0f (0x80000000), but should be 0.0f (0x00000000).

// CHECK-LABEL: define {{.*}}@k(
// CHECK-NOT: uitofp nsz i32 %{{[^ ,]+}} to float{{$}}

extern "C" __attribute__((global)) void k(float* out0) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out0[t] = __builtin_fminf(0.0f, 0.0f - (float)t);
}
