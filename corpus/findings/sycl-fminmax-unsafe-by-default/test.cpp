// REQUIRES: hip
// RUN: %clangxx -x c++ -fsycl -fsycl-targets=amdgcn-amd-amdhsa -Xsycl-target-backend=amdgcn-amd-amdhsa --offload-arch=gfx90a --target=x86_64-conda-linux-gnu -O2 -fp-model=precise -ffp-contract=off -c %s -o %t.o && clang-offload-bundler -unbundle -type=o -targets=sycl-amdgcn-amd-amdhsa-gfx90a -input=%t.o -output=- | llvm-dis | FileCheck %s

// An atomic may carry only the metadata that the compiler options and source attributes permit, because the back end relies on it to choose an instruction that is not always safe.
// In the failing output, a 64-bit atomic fmax is marked `amdgpu.no.fine.grained.memory`, which the source and the options do not permit, in wave 0 of group 0.

// CHECK-LABEL: define {{.*}}@_ZTS1k(
// CHECK-NOT: amdgpu.no.fine.grained.memory

#include <sycl/sycl.hpp>

using sycl::memory_order, sycl::memory_scope;
using sycl::access::address_space;
template <class T, memory_scope Scope, address_space Space, memory_order Order = memory_order::relaxed>
using Ref = sycl::atomic_ref<T, Order, Scope, Space>;

struct k {
  double* buf0;

  void operator()(sycl::nd_item<1> item) const {
    unsigned t = item.get_local_id(0);
    Ref<double, memory_scope::device, address_space::global_space>(buf0[t]).fetch_max(0.0, memory_order::relaxed);
  }
};

void launch(sycl::handler& handler, double* buf0) {
  handler.parallel_for(sycl::nd_range<1>(64, 64), k{buf0});
}
