#include <sycl/sycl.hpp>

struct k {
  _Float16* out0;
  _Float16* buf1;

  void operator()(sycl::nd_item<1> item) const {
    unsigned t = item.get_local_id(0);
    out0[t] = (bool)t ? (_Float16)(buf1[0] - buf1[0]) : buf1[0];
  }
};

void launch(sycl::handler& handler, _Float16* out0, _Float16* buf1) {
  handler.parallel_for(sycl::nd_range<1>(64, 64), k{out0, buf1});
}
