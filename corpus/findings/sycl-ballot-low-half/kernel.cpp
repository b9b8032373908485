#include <sycl/sycl.hpp>

static unsigned long long ballot(sycl::sub_group group, bool vote) {
  unsigned long long bits;
  sycl::ext::oneapi::group_ballot(group, vote).extract_bits(bits);
  return bits;
}

struct k {
  unsigned long long* out0;

  [[sycl::reqd_sub_group_size(64)]]
  void operator()(sycl::nd_item<1> item) const {
    unsigned t = item.get_local_id(0);
    out0[t] = ballot(item.get_sub_group(), (bool)t);
  }
};

void launch(sycl::handler& handler, unsigned long long* out0) {
  handler.parallel_for(sycl::nd_range<1>(64, 64), k{out0});
}
