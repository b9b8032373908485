{% set images = allocations | selectattr("descriptor") | list %}
{% set sycl = lang == "sycl" %}
{{ title | comment("//") }}
//
// Runs the kernel on a GPU{{ " under Windows" if windows }}, and checks each result that its source determines.
// Exits with 0 if all are right, 1 if one is wrong, and 2 if a call to {{ "SYCL" if sycl else "HIP" }} fails.
//
{% if sycl %}
{{ ("  icpx -fsycl -fsycl-targets=amdgcn-amd-amdhsa -Xsycl-target-backend=amdgcn-amd-amdhsa " ~ options ~ " main.cpp -o main") | comment("//") }}
{% else %}
{{ ("  hipcc " ~ options ~ " main.hip -o main") | comment("//") }}
{% endif %}

{% if lang == "hip" %}
#include <hip/hip_runtime.h>

{% endif %}
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

{% if long_size %}
static_assert(sizeof(long) == {{ long_size }}, "The data is laid out for a {{ "Windows" if windows else "Linux" }} host.");

{% endif %}
{{ source }}

namespace harness {

enum Rule { Exact, AnySign, AnyNan, Any };

// `count` results of `size` bytes each, from the byte at `offset`.
struct Run {
  size_t offset, size, count;
  uint64_t bits;
  Rule rule;
};

struct Allocation {
  const char* name;
  size_t size, count;
  bool fine_grained;
  std::vector<uint64_t> period;  // The first elements, which repeat.
  std::vector<Run> results;      // All else must stay as it was.
  void* device = nullptr;
};

std::vector<Allocation> allocations = {
{% for it in allocations %}
    {"{{ it.name }}", {{ it.size }}, {{ it.count }}, {{ "true" if it.fine_grained else "false" }},
     {
{%- for row in it.period | batch(6) %}{{ row | join(", ") }}{{ ",\n      " if not loop.last }}{% endfor %}},
     {
{%- for run in it.results %}{{ "{" }}{{ run.offset }}, {{ run.size }}, {{ run.count }}, {{ run.bits }}, {{ run.rule }}}{{ (",\n      " if loop.index is even else ", ") if not loop.last }}{% endfor %}}},
{% endfor %}
};

{% if sycl %}
sycl::queue& queue() {
  static sycl::queue it(sycl::gpu_selector_v);
  return it;
}

void* upload(const void* data, size_t bytes, bool fine_grained) {
  void* device = fine_grained ? sycl::malloc_host(bytes, queue()) : sycl::malloc_device(bytes, queue());
  queue().memcpy(device, data, bytes).wait_and_throw();
  return device;
}

void download(void* data, const void* device, size_t bytes) {
  queue().memcpy(data, device, bytes).wait_and_throw();
}

// Becomes whichever pointer or image handle a parameter needs.
struct Argument {
  void* address;
  template <class T> operator T*() const { return static_cast<T*>(address); }
  operator sycl::ext::oneapi::experimental::unsampled_image_handle() const {
    return {reinterpret_cast<uintptr_t>(address)};
  }
};
{% else %}
void must(hipError_t status) {
  if (status == hipSuccess) return;
  std::fprintf(stderr, "HIP: %s\n", hipGetErrorString(status));
  std::exit(2);
}

void* upload(const void* data, size_t bytes, bool fine_grained) {
  void* device;
  must(fine_grained ? hipExtMallocWithFlags(&device, bytes, hipDeviceMallocFinegrained)
                    : hipMalloc(&device, bytes));
  must(hipMemcpy(device, data, bytes, hipMemcpyHostToDevice));
  return device;
}

void download(void* data, const void* device, size_t bytes) {
  must(hipMemcpy(data, device, bytes, hipMemcpyDeviceToHost));
}
{% endif %}

std::vector<char> first_contents(const Allocation& it) {
  std::vector<char> bytes(it.size * it.count);
  for (size_t i = 0; i < it.count; ++i)
    std::memcpy(&bytes[i * it.size], &it.period[i % it.period.size()], it.size);
  return bytes;
}

uint64_t load(const std::vector<char>& bytes, size_t offset, size_t size) {
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes[offset], size);
  return bits;
}

bool allows(const Run& run, uint64_t actual) {
  uint64_t magnitude = ~0ull >> (65 - 8 * run.size);
  uint64_t infinity = run.size == 2 ? 0x7c00 : run.size == 4 ? 0x7f800000 : 0x7ffull << 52;
  switch (run.rule) {
  case Exact: return actual == run.bits;
  case AnySign: return (actual & magnitude) == (run.bits & magnitude);
  case AnyNan: return (actual & magnitude) > infinity;
  default: return true;
  }
}

size_t count_wrong(const Allocation& it, const std::vector<char>& last) {
  std::vector<char> first = first_contents(it);
  size_t wrong = 0, next = 0;
  for (size_t offset = 0; offset < last.size();) {
    bool listed = next < it.results.size() && it.results[next].offset == offset;
    Run run = listed ? it.results[next++] : Run{offset, it.size, 1, load(first, offset, it.size), Exact};
    for (size_t i = 0; i < run.count; ++i, offset += run.size) {
      unsigned long long actual = load(last, offset, run.size), expected = run.bits;
      if (allows(run, actual) || wrong++ >= 8) continue;
      std::printf("%s[%zu] is %#llx, not ", it.name, offset / it.size, actual);
      run.rule == AnyNan ? std::puts("a NaN") : std::printf("%#llx\n", expected);
    }
  }
  return wrong;
}

}  // namespace harness

int main() {{ "try " if sycl }}{
  using namespace harness;
  for (Allocation& it : allocations)
    it.device = upload(first_contents(it).data(), it.size * it.count, it.fine_grained);
  std::vector<void*> arguments;
{% for it in allocations if not it.descriptor %}
  arguments.push_back(allocations[{{ loop.index0 }}].device);
{% endfor %}
{% if images %}

  // GFX9 descriptors of linear images. Their texels are the last allocations.
  uint32_t descriptors[][{{ images[0].descriptor | length }}] = {
{% for it in images %}
      {{ "{" }}{{ it.descriptor | join(", ") }}},
{% endfor %}
  };
  for (size_t i = 0; i < {{ images | length }}; ++i) {
    uint64_t address = reinterpret_cast<uintptr_t>(allocations[{{ allocations | length - images | length }} + i].device);
    descriptors[i][0] = static_cast<uint32_t>(address >> 8);
    descriptors[i][1] |= address >> 40 & 0xff;
  }
{% if lang == "hip" %}
  arguments.push_back(upload(descriptors, sizeof descriptors, false));
{% else %}
  for (auto& it : descriptors) arguments.push_back(upload(it, sizeof it, false));
{% endif %}
{% endif %}

{% if sycl %}
  queue().submit([&](sycl::handler& handler) {
    {{ scope }}launch(handler{% for it in allocations %}, Argument{arguments[{{ loop.index0 }}]}{% endfor %});
  }).wait_and_throw();
{% else %}
  std::vector<void*> places;
  for (void*& it : arguments) places.push_back(&it);
{% for it in values %}
  unsigned char value{{ loop.index0 }}[] = {{ "{" }}{{ it | join(", ") }}};
  places.push_back(value{{ loop.index0 }});
{% endfor %}
  must(hipLaunchKernel(reinterpret_cast<const void*>({{ scope }}{{ name }}), dim3({{ extents[0] | join(", ") }}), dim3({{ extents[1] | join(", ") }}), places.data(), 0, nullptr));
  must(hipDeviceSynchronize());
{% endif %}

  size_t wrong = 0;
  for (const Allocation& it : allocations) {
    std::vector<char> last(it.size * it.count);
    download(last.data(), it.device, last.size());
    wrong += count_wrong(it, last);
  }
  std::printf("%zu wrong\n", wrong);
  return wrong != 0;
{% if sycl %}
} catch (const sycl::exception& error) {
  std::fprintf(stderr, "SYCL: %s\n", error.what());
  return 2;
{% endif %}
}
