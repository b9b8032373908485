#include <sycl/sycl.hpp>

struct k {

  void operator()(sycl::nd_item<1> item) const {
    sycl::group_barrier(item.get_group());
  }
};

void launch(sycl::handler& handler) {
  handler.parallel_for(sycl::nd_range<1>(64, 64), k{});
}
