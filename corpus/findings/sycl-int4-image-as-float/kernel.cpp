#include <sycl/sycl.hpp>

namespace bindless = sycl::ext::oneapi::experimental;

struct k {
  unsigned* out0;
  bindless::unsampled_image_handle image0;

  void operator()(sycl::nd_item<1> item) const {
    unsigned t = item.get_local_id(0);
    auto texel0 = bindless::fetch_image<sycl::vec<unsigned, 4>>(image0, sycl::int2{(int)0u, (int)0u});
    unsigned v0 = texel0[2];
    out0[t] = v0;
  }
};

void launch(sycl::handler& handler, unsigned* out0, bindless::unsampled_image_handle image0) {
  handler.parallel_for(sycl::nd_range<1>(64, 64), k{out0, image0});
}
