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

std::atomic<int> running_teams{0};
std::atomic<bool> threads_usable{true};

#ifdef _LIBGOMP_OMP_LOCK_DEFINED
// A forked child would wait for ever on libgomp's threads, which it does not inherit. So they are dismissed
// first, and parent and child each start new ones. OpenMP forbids that while a team runs; the child of such a
// fork keeps to one thread.
thread_local bool dismissed = false;
[[maybe_unused]] const int fork_handler =
    pthread_atfork([] { dismissed = running_teams == 0 && omp_pause_resource_all(omp_pause_soft) == 0; }, nullptr,
                   [] { threads_usable = threads_usable && dismissed; });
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
  if (threads_ == 1 || count <= 1 || !threads_usable) {
    work();
  } else {
    ++running_teams;
    // Always the whole team: libgomp ends and restarts threads whenever its size changes.
#ifdef _OPENMP
#pragma omp parallel num_threads(threads_)
#endif
    work();
    --running_teams;
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace lbpcore
