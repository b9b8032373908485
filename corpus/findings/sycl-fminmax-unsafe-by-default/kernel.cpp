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
