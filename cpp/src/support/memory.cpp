// Allocation, and the refusal of requests that cannot fit.
#include <algorithm>
#include <iomanip>
#include <new>
#include <sstream>

#include "lbpcore/containers.hpp"
#include "lbpcore/execution.hpp"

#ifdef _WIN32
#define NOMINMAX
#include <windows.h>
#else
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace lbpcore {
namespace {

constexpr std::align_val_t alignment{64};

double physical_memory() {
#ifdef _WIN32
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof(status);
  GlobalMemoryStatusEx(&status);
  return static_cast<double>(status.ullTotalPhys);
#else
  return static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
#endif
}

std::string size_text(double bytes) {
  std::ostringstream text;
  const int power = bytes >= 1 << 30 ? 3 : bytes >= 1 << 20 ? 2 : 1;
  text << std::fixed << std::setprecision(2) << bytes / (1 << 10 * power) << " " << " KMG"[power] << "iB";
  return text.str();
}

}  // namespace

void require_memory(double bytes, const char* purpose, const Execution& execution) {
  static const double installed = physical_memory();
  const double limit =
      execution.max_bytes > 0 ? std::min(installed, static_cast<double>(execution.max_bytes)) : installed;
  if (bytes > limit) {
    throw OutOfMemory(purpose + (" needs " + size_text(bytes)) + " of memory, but the limit here is " +
                      size_text(limit));
  }
}

void* detail::allocate(std::size_t bytes) {
  void* memory = ::operator new(bytes, alignment, std::nothrow);
  if (memory == nullptr) throw OutOfMemory("cannot allocate " + size_text(static_cast<double>(bytes)));
#ifdef MADV_HUGEPAGE
  // Large pages make the first touch of a large buffer several times cheaper. It is only advice.
  constexpr std::size_t page = 4096;
  void* first_page = memory;
  if (bytes >= 1024 * page && std::align(page, page, first_page, bytes) != nullptr) {
    madvise(first_page, bytes, MADV_HUGEPAGE);
  }
#endif
  return memory;
}

void detail::Release::operator()(void* memory) const noexcept { ::operator delete(memory, alignment); }

}  // namespace lbpcore
