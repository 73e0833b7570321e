// The only file that uses OpenMP. Its pragma is OpenMP 2.0, which is all that MSVC has.
#include "support/parallel.hpp"

#include <exception>

#include "support/check.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif
#ifdef _LIBGOMP_OMP_LOCK_DEFINED
#include <pthread.h>
#endif

namespace lbpcore {
namespace {

constexpr int max_threads = 1024;
constexpr std::chrono::milliseconds report_interval{100};

/// Unwinds a worker after another thread has failed.
struct Stopped : std::exception {};

#ifdef _LIBGOMP_OMP_LOCK_DEFINED
// A forked child would wait for ever on libgomp's threads, which it does not inherit. So the forking thread
// dismisses its team first; parent and child each start a new one when they need it.
[[maybe_unused]] const int fork_handler =
    pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
#endif

}  // namespace

#ifdef _OPENMP
int default_threads() { return std::min(omp_get_max_threads(), max_threads); }
bool has_openmp() { return true; }
#else
int default_threads() { return 1; }
bool has_openmp() { return false; }
#endif

Job::Job(const Execution& execution, Index total)
    : execution_(execution), threads_(execution.threads == 0 ? default_threads() : execution.threads), total_(total) {
  require(threads_ >= 1 && threads_ <= max_threads, "n_threads=", threads_, " must be from 1 to ", max_threads);
}

void Job::checkpoint() {
  if (stopped_.load(std::memory_order_relaxed)) throw Stopped();
  if (execution_.progress && std::this_thread::get_id() == caller_ &&
      std::chrono::steady_clock::now() - reported_ >= report_interval) {
    report();
  }
}

void Job::report() {
  if (!execution_.progress) return;
  execution_.progress(done_.load(std::memory_order_relaxed), total_);
  reported_ = std::chrono::steady_clock::now();
}

void Job::run(Index count, const std::function<void(Index, int)>& body) {
  std::atomic<Index> next_task{0};
  std::atomic<int> next_worker{0};
  std::exception_ptr failure;
  const auto work = [&] {
    const int worker = next_worker++;
    try {
      for (Index task = next_task++; task < count; task = next_task++) {
        checkpoint();
        body(task, worker);
      }
    } catch (...) {
      if (!stopped_.exchange(true)) failure = std::current_exception();
    }
  };
  if (threads_ == 1 || count <= 1) {
    work();
  } else {
    // Always the whole team: libgomp ends and restarts threads whenever its size changes.
#ifdef _OPENMP
#pragma omp parallel num_threads(threads_)
#endif
    work();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace lbpcore
