#include <sycl/sycl.hpp>

struct k {
  unsigned long long* buf0;
  short* buf1;
  double* out2;

  void operator()(sycl::nd_item<1> item) const {
    unsigned g = item.get_global_id(0);
    out2[g] = (double)int(sycl::ctz(sycl::rotate(buf0[g], (unsigned long long)buf1[g])));
  }
};

void launch(sycl::handler& handler, unsigned long long* buf0, short* buf1, double* out2) {
  handler.parallel_for(sycl::nd_range<1>(1024, 256), k{buf0, buf1, out2});
}
