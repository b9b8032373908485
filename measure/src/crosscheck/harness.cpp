// Reads launches from standard input, and writes the buffers that each leaves to standard output.

#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <functional>
#include <tuple>
#include <vector>

namespace harness {

// A launch takes a fraction of a second, with its compile.
constexpr unsigned seconds_for_a_launch = 30;

struct Buffer {
  void* data;
  uint64_t size;
};

bool read_number(uint64_t& number) { return std::fread(&number, sizeof number, 1, stdin) == 1; }

void* read_buffer(sycl::queue& queue, std::vector<Buffer>& buffers) {
  Buffer it;
  if (!read_number(it.size)) std::exit(2);
  it.data = sycl::malloc_shared(it.size, queue);
  if (std::fread(it.data, 1, it.size, stdin) != it.size) std::exit(2);
  buffers.push_back(it);
  return it.data;
}

using Runner = std::function<void(sycl::queue&)>;

template <class... T> Runner runner(void (*launch)(sycl::handler&, T*...)) {
  return [launch](sycl::queue& queue) {
    std::vector<Buffer> buffers;
    // Braces evaluate from left to right.
    std::tuple<T*...> pointers{static_cast<T*>(read_buffer(queue, buffers))...};
    queue.submit([&](sycl::handler& handler) {
      std::apply([&](T*... each) { launch(handler, each...); }, pointers);
    }).wait_and_throw();
    for (Buffer it : buffers) {
      std::fwrite(it.data, 1, it.size, stdout);
      sycl::free(it.data, queue);
    }
    std::fflush(stdout);
  };
}

const std::vector<Runner> runners = {
LAUNCHES};

}  // namespace harness

int main() {
  sycl::queue queue(sycl::cpu_selector_v);
  std::puts("ready");
  std::fflush(stdout);
  for (uint64_t position; harness::read_number(position);) {
    alarm(harness::seconds_for_a_launch);
    harness::runners[position](queue);
  }
}
