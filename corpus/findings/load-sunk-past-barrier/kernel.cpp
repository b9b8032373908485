#include <sycl/sycl.hpp>

struct k {
  double* buf0;
  unsigned* out1;
  unsigned long long* out2;
  unsigned* buf3;
  unsigned* buf4;
  unsigned* buf5;

  [[sycl::reqd_sub_group_size(64)]]
  void operator()(sycl::nd_item<1> item) const {
    unsigned t = item.get_local_id(0);
    unsigned v2 = 0;
    double v0 = buf0[buf5[t]];
    sycl::group_barrier(item.get_group());
    bool v1 = (bool)buf4[0];
    if (v1) {
      out1[0] = 0u;
    } else {
      v2 = buf3[0];
    }
    buf0[t] = v0;
    out2[t] = sycl::select_from_group(item.get_sub_group(), (unsigned long long)(unsigned)v1, v2);
  }
};

void launch(
    sycl::handler& handler, double* buf0, unsigned* out1, unsigned long long* out2,
    unsigned* buf3, unsigned* buf4, unsigned* buf5) {
  handler.parallel_for(sycl::nd_range<1>(128, 128), k{buf0, out1, out2, buf3, buf4, buf5});
}
