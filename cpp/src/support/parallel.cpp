// The only file that starts threads. Its pragma is OpenMP 2.0, which is all that MSVC has.
//
// macOS has no OpenMP of its own, and LLVM's aborts a process that loads a second copy, such as PyTorch's. So there
// the threads are those of the system's libdispatch.
#include "support/parallel.hpp"

#include <cstdlib>
#include <exception>

#include "support/check.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif
#ifdef LBPCORE_DISPATCH
#include <dispatch/dispatch.h>
#endif
#if defined(_LIBGOMP_OMP_LOCK_DEFINED) || defined(LBPCORE_DISPATCH)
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
#elif defined(LBPCORE_DISPATCH)
// A forked child may not use libdispatch at all, so it keeps to one thread.
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { threads_usable = false; });
#endif

/// Calls `work` on up to `threads` threads at once, the caller's among them, and waits for all.
template <typename Work>
void run_team([[maybe_unused]] int threads, Work work) {
#ifdef LBPCORE_DISPATCH
  dispatch_apply_f(threads, DISPATCH_APPLY_AUTO, &work,
                   [](void* context, std::size_t /*index*/) { (*static_cast<Work*>(context))(); });
#else
  // Always the whole team: libgomp ends and restarts threads whenever its size changes.
#ifdef _OPENMP
#pragma omp parallel num_threads(threads)
#endif
  work();
#endif
}

}  // namespace

#ifdef _OPENMP
int default_threads() { return std::min(omp_get_max_threads(), max_threads); }
bool has_openmp() { return true; }
#elif defined(LBPCORE_DISPATCH)
int default_threads() {
  static const long cores = std::thread::hardware_concurrency();
  const char* setting = std::getenv("OMP_NUM_THREADS");
  const long wanted = setting == nullptr ? 0 : std::strtol(setting, nullptr, 10);
  return static_cast<int>(std::clamp<long>(wanted > 0 ? wanted : cores, 1, max_threads));
}
bool has_openmp() { return false; }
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
    run_team(threads_, work);
    --running_teams;
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace lbpcore
