// REQUIRES: amdgpu-registered-target
// RUN: %clang_cc1 -triple amdgcn-amd-amdhsa -aux-triple x86_64-pc-linux-gnu -target-cpu gfx90a -x hip -fcuda-is-device -O2 -ffp-contract=off -disable-llvm-passes -emit-llvm -o - %s | FileCheck %s

// The front end emits `load`, which gives the wrong result
// On 1 group of 64 threads with the inputs of main.hip, out0[0] is 0 (0x0000), but should be 127 (0x007f).

// CHECK-LABEL: define {{.*}}@k(
// CHECK-NOT: store i32 %{{[^ ,]+}}, ptr %{{[^ ,]+}}{{.*}}{{[[:space:]]+}}call void @llvm.lifetime.start.p5(ptr addrspace(5) %{{[^ ,]+}}){{.*}}{{[[:space:]]+}}%{{[^ ,]+}} = load ptr, ptr %{{[^ ,]+}}{{.*}}{{[[:space:]]+}}%{{[^ ,]+}} = load <2 x i16>, ptr %{{[^ ,]+}}{{.*}}{{[[:space:]]+}}store <2 x i16> %{{[^ ,]+}}, ptr %{{[^ ,]+}}{{.*}}{{[[:space:]]+}}%{{[^ ,]+}} = load <2 x i16>, ptr %{{[^ ,]+}}{{.*}}{{[[:space:]]+}}%{{[^ ,]+}} = extractelement <2 x i16> %{{[^ ,]+}}, i32 1{{$}}

typedef unsigned uintx4 __attribute__((ext_vector_type(4)));
typedef short shortx2 __attribute__((ext_vector_type(2)));
typedef unsigned short ushortx2 __attribute__((ext_vector_type(2)));

extern "C" __attribute__((global)) void k(short* out0, unsigned* buf1) {
  unsigned t = __builtin_amdgcn_workitem_id_x();
  out0[t] = __builtin_convertvector(__builtin_bit_cast(ushortx2, (*(uintx4*)buf1)[2]), shortx2)[1];
}
