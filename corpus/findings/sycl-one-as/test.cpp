// REQUIRES: hip
// RUN: %clangxx -x c++ -fsycl -fsycl-targets=amdgcn-amd-amdhsa -Xsycl-target-backend=amdgcn-amd-amdhsa --offload-arch=gfx90a --target=x86_64-conda-linux-gnu -O2 -fp-model=precise -ffp-contract=off -c %s -o %t.o && clang-offload-bundler -unbundle -type=o -targets=sycl-amdgcn-amd-amdhsa-gfx90a -input=%t.o -output=- | llvm-dis | FileCheck %s

// An acquire or a release in HIP orders accesses to every address space, so it must not be limited to one of them.
// In the failing output, the acquire atomic sub at agent scope has a one-as scope, so it orders only one address space, in lane 0 of wave 0 of group 0.

// CHECK-LABEL: define {{.*}}@_ZTS1k(
// CHECK-NOT: one-as

#include <sycl/sycl.hpp>

using sycl::memory_order, sycl::memory_scope;
using sycl::access::address_space;
template <class T, memory_scope Scope, address_space Space, memory_order Order = memory_order::relaxed>
using Ref = sycl::atomic_ref<T, Order, Scope, Space>;

struct k {
  unsigned* buf0;

  void operator()(sycl::nd_item<1> item) const {
    Ref<unsigned, memory_scope::device, address_space::global_space>(buf0[0]).fetch_sub(1u, memory_order::acquire);
  }
};

void launch(sycl::handler& handler, unsigned* buf0) {
  handler.parallel_for(sycl::nd_range<1>(64, 64), k{buf0});
}
