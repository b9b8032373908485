// REQUIRES: hip
// RUN: %clangxx -x c++ -fsycl -fsycl-targets=amdgcn-amd-amdhsa -Xsycl-target-backend=amdgcn-amd-amdhsa --offload-arch=gfx90a --target=x86_64-conda-linux-gnu -O2 -fp-model=precise -ffp-contract=off -c %s -o %t.o && clang-offload-bundler -unbundle -type=o -targets=sycl-amdgcn-amd-amdhsa-gfx90a -input=%t.o -output=- | llvm-dis | FileCheck %s

// The SYCL library makes `mul` give a wrong high half
// On 1 group of 64 threads with the inputs of main.cpp, out0[0] is 18446744069414584318 (0xfffffffefffffffe), but should be 18446744073709551614 (0xfffffffffffffffe).

// CHECK-LABEL: define {{.*}}@_ZTS1k(
// CHECK-NOT: mul nuw i64 %{{[^ ,]+}}, 4294967297{{$}}

#include <sycl/sycl.hpp>

static unsigned long long ballot(sycl::sub_group group, bool vote) {
  unsigned long long bits;
  sycl::ext::oneapi::group_ballot(group, vote).extract_bits(bits);
  return bits;
}

struct k {
  unsigned long long* out0;

  [[sycl::reqd_sub_group_size(64)]]
  void operator()(sycl::nd_item<1> item) const {
    unsigned t = item.get_local_id(0);
    out0[t] = ballot(item.get_sub_group(), (bool)t);
  }
};

void launch(sycl::handler& handler, unsigned long long* out0) {
  handler.parallel_for(sycl::nd_range<1>(64, 64), k{out0});
}
