#include <sycl/sycl.hpp>

struct k {
  unsigned long long* words;

  void operator()(sycl::nd_item<1> item) const {
    unsigned t = item.get_local_id(0);
    unsigned high = words[t] >> 32;
    words[t] = high != 0 ? int(sycl::clz(high)) : 32;
  }
};

void launch(sycl::handler& handler, unsigned long long* words) {
  handler.parallel_for(sycl::nd_range<1>(64, 64), k{words});
}
