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
