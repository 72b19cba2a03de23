#include "core/buffer.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "core/require.hpp"
#include "core/require_memory.hpp"

namespace planted {

double installed_memory() {
  static const double bytes =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  return bytes;
}

std::shared_ptr<void> allocate_pages(std::size_t bytes) {
  const auto wanted = static_cast<double>(bytes);
  require_memory(wanted, "this needs");
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(pages != MAP_FAILED, "the system refused {:.3g} GB of memory", wanted / 1e9);
  madvise(pages, bytes, MADV_HUGEPAGE);
  return {pages, [bytes](void* start) { munmap(start, bytes); }};
}

}  // namespace planted
