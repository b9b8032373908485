#include <sycl/sycl.hpp>

namespace bindless = sycl::ext::oneapi::experimental;

struct k {
  bindless::unsampled_image_handle image0;

  void operator()(sycl::nd_item<1> item) const {
    unsigned t = item.get_local_id(0);
    bindless::write_image(image0, (int)t, sycl::vec<unsigned, 4>{1u, 0u, 0u, 0u});
  }
};

void launch(sycl::handler& handler, bindless::unsampled_image_handle image0) {
  handler.parallel_for(sycl::nd_range<1>(64, 64), k{image0});
}
