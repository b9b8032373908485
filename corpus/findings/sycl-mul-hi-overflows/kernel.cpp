#include <sycl/sycl.hpp>

struct k {
  long long* buf0;
  unsigned* out1;

  void operator()(sycl::nd_item<1> item) const {
    unsigned t = item.get_local_id(0);
    out1[t] = (unsigned)({ short r; __builtin_mul_overflow((short)sycl::mul_hi(-1LL, buf0[0]), (short)-1, &r); });
  }
};

void launch(sycl::handler& handler, long long* buf0, unsigned* out1) {
  handler.parallel_for(sycl::nd_range<1>(64, 64), k{buf0, out1});
}
