#include <sycl/sycl.hpp>

template <sycl::memory_scope Scope, sycl::access::address_space Space>
using Counter = sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, Scope, Space>;

void launch(sycl::handler& handler, const unsigned* in, unsigned* out) {
  using sycl::access::address_space, sycl::memory_scope;
  sycl::local_accessor<unsigned> bins(64, handler);
  handler.parallel_for<class histogram>(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) {
    size_t t = item.get_local_id(0);
    bins[t] = 0;
    sycl::group_barrier(item.get_group());
    unsigned neighbour = sycl::permute_group_by_xor(item.get_sub_group(), in[item.get_global_id(0)], 1);
    Counter<memory_scope::work_group, address_space::local_space>(bins[neighbour % 64]) += 1;
    sycl::group_barrier(item.get_group());
    Counter<memory_scope::device, address_space::global_space>(out[t]) += bins[t];
  });
}
