#include <sycl/sycl.hpp>

namespace images = sycl::ext::oneapi::experimental;

void launch(sycl::handler& handler, images::unsampled_image_handle image, float* floats, unsigned* words) {
  handler.parallel_for<class builtins>(sycl::nd_range<1>(96, 96), [=](sycl::nd_item<1> item) {
    unsigned t = item.get_local_id(0);
    float x = images::fetch_image<float>(image, int(t % 4)) + t;
    floats[t] = sycl::fmin(sycl::floor(x), sycl::fma(x, -x, 900.f));
    floats[96 + t] = sycl::log(x);
    floats[192 + t] = sycl::reduce_over_group(item.get_group(), x, sycl::plus<>());
    floats[288 + t] = sycl::sin(x);
    words[t] = sycl::exclusive_scan_over_group(item.get_group(), sycl::popcount(t), sycl::plus<>());
    words[96 + t] = sycl::group_broadcast(item.get_sub_group(), sycl::rotate(t, 31u), 3);
    words[192 + t] = sycl::any_of_group(item.get_group(), t == 70);
  });
}
