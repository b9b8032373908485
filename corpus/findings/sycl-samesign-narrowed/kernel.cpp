#include <sycl/sycl.hpp>

void launch(sycl::queue& q, const unsigned* in, unsigned* out) {
  q.parallel_for<class k>(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) {
    size_t t = item.get_local_id(0);
    out[t] = (unsigned long)in[t] > 1;
  });
}
