#include <sycl/sycl.hpp>

void launch(sycl::queue& q, const long long* in, long long* out) {
  q.parallel_for<class k>(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) {
    size_t t = item.get_local_id(0);
    out[t] = sycl::select_from_group(item.get_sub_group(), in[t], 3);
  });
}
