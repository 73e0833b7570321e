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

/// OpenMP's current thread count, which follows `OMP_NUM_THREADS` and CPU affinity. 1 without OpenMP.
int default_threads();

bool has_openmp();

/// The instruction set in use: "baseline" (SSE2 or NEON), "avx2" or "avx512". It is the best that the CPU
/// has, unless the environment variable `LBPCORE_SIMD` names a lower one when the library is first used.
const char* simd_level();

}  // namespace lbpcore
