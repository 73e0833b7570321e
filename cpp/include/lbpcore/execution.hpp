/// How a call runs: its threads, memory, progress and instruction set.
#pragma once

#include <functional>
#include <new>
#include <stdexcept>
#include <string>

#include "lbpcore/views.hpp"

namespace lbpcore {

struct Execution {
  /// The most threads to use, or 0 for `default_threads()`. Results do not depend on it.
  int threads = 0;
  /// A call that needs more bytes than this throws `OutOfMemory` before it starts. 0 means the machine's RAM.
  Index max_bytes = 0;
  /// Called on the calling thread about ten times a second, and when the work ends. `done` may repeat.
  /// Throw from it to cancel: the exception leaves the call.
  std::function<void(Index done, Index total)> progress;
};

/// A request that cannot fit. The message gives the size needed.
class OutOfMemory : public std::bad_alloc {
 public:
  explicit OutOfMemory(const std::string& message) : message_(message) {}
  const char* what() const noexcept override { return message_.what(); }

 private:
  std::runtime_error message_;  // Copies without throwing, as an exception must.
};

/// Throws `OutOfMemory`, naming `purpose`, unless `bytes` fit within `execution.max_bytes`.
void require_memory(double bytes, const char* purpose, const Execution& execution = {});

/// The size of a set of samples, for estimating what a fit needs before any is read.
struct SampleShape {
  Index rows = 0;
  Index features = 0;
  Index scalar_bytes = sizeof(float);
  bool copied = false;  ///< Whether the caller converts the samples to floats, so that this copy counts too.
};

/// A fit's working memory in bytes, beyond the samples themselves. It does not depend on the threads.
struct MemoryNeeds {
  double whole = 0;    ///< With all the samples at once.
  double model = 0;    ///< With the samples in blocks, whatever their size...
  double per_row = 0;  ///< ...and for each row of a block.
};

/// OpenMP's current thread count, which follows `OMP_NUM_THREADS` and CPU affinity. With libdispatch it is
/// `OMP_NUM_THREADS` or else the number of cores, and with neither it is 1.
int default_threads();

bool has_openmp();

/// The instruction set in use: "baseline" (SSE2 or NEON), "avx2" or "avx512". It is the best that the CPU
/// has, unless the environment variable `LBPCORE_SIMD` names a lower one when the library is first used.
const char* simd_level();

/// Whether this is an x86 CPU without AVX, or without AVX2 and FMA. This library runs on either, but some that are
/// used beside it do not.
bool lacks_avx();
bool lacks_avx2();

}  // namespace lbpcore
