// REQUIRES: hip
// RUN: %clangxx -x c++ -fsycl -fsycl-targets=amdgcn-amd-amdhsa -Xsycl-target-backend=amdgcn-amd-amdhsa --offload-arch=gfx90a --target=x86_64-conda-linux-gnu -O2 -fp-model=precise -ffp-contract=off -c %s -o %t.o && clang-offload-bundler -unbundle -type=o -targets=sycl-amdgcn-amd-amdhsa-gfx90a -input=%t.o -output=- | llvm-dis | FileCheck %s

// The SYCL library makes `fptoui` give the wrong result for a denormal operand
// On 1 group of 64 threads with the inputs of main.cpp, out0[0] is 0 (0x00000000), but should be 16 (0x00000010).

// CHECK-LABEL: define {{.*}}@_ZTS1k(
// CHECK-NOT: inttoptr i64 %{{[^ ,]+}} to ptr addrspace(4){{[[:space:]]+}}%{{[^ ,]+}} = load <8 x i32>, ptr addrspace(4) %{{[^ ,]+}}{{.*}}{{[[:space:]]+}}%{{[^ ,]+}} = tail call float @llvm.amdgcn.image.load.2d.f32.i16.v8i32(i32 4, i16 0, i16 0, <8 x i32> %{{[^ ,]+}}, i32 0, i32 0){{[[:space:]]+}}%{{[^ ,]+}} = fptoui float %{{[^ ,]+}} to i32{{[[:space:]]+}}%{{[^ ,]+}} = getelementptr inbounds nuw i32, ptr addrspace(1) %{{[^ ,]+}}, i64 %{{[^ ,]+}}{{[[:space:]]+}}store i32 %{{[^ ,]+}}, ptr addrspace(1) %{{[^ ,]+}}{{.*}}{{[[:space:]]+}}ret void{{$}}

#include <sycl/sycl.hpp>

namespace bindless = sycl::ext::oneapi::experimental;

struct k {
  unsigned* out0;
  bindless::unsampled_image_handle image0;

  void operator()(sycl::nd_item<1> item) const {
    unsigned t = item.get_local_id(0);
    auto texel0 = bindless::fetch_image<sycl::vec<unsigned, 4>>(image0, sycl::int2{(int)0u, (int)0u});
    unsigned v0 = texel0[2];
    out0[t] = v0;
  }
};

void launch(sycl::handler& handler, unsigned* out0, bindless::unsampled_image_handle image0) {
  handler.parallel_for(sycl::nd_range<1>(64, 64), k{out0, image0});
}
