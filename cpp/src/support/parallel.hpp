/// Threads, progress and cancellation for one public call.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <thread>

#include "lbpcore/execution.hpp"
#include "support/arithmetic.hpp"

namespace lbpcore {

class Job {
 public:
  /// `total` is the amount of work that progress is reported against.
  Job(const Execution& execution, Index total);

  const Execution& execution() const { return execution_; }
  int threads() const { return threads_; }

  /// Calls `body(task, worker)` for each task below `count`, in any order. `worker` is below `threads()`
  /// and belongs to one thread. The first exception stops the rest and is rethrown. One task starts no thread.
  template <typename Body>
  void for_each(Index count, const Body& body, bool worth_threads = true) {
    if (count == 1 || !worth_threads) {
      for (Index task = 0; task < count; ++task) body(task, 0);
    } else {
      run(count, std::cref(body));
    }
  }

  /// Calls `body(first, end)` for ranges that cover `count` rows of about `cost` simple operations each.
  template <typename Body>
  void for_each_range(Index count, Index cost, const Body& body) {
    const Index step = std::max<Index>(1, task_cost / (cost + row_overhead));
    for_each(divide_up(count, step),
             [&](Index task, int /*worker*/) { body(task * step, std::min(count, (task + 1) * step)); });
  }

  /// The same, calling `body(row)`.
  template <typename Body>
  void for_each_row(Index count, Index cost, const Body& body) {
    for_each_range(count, cost, [&](Index first, Index end) {
      for (Index row = first; row < end; ++row) body(row);
    });
  }

  /// Counts finished work. Any thread may call it.
  void advance(Index amount) { done_.fetch_add(amount, std::memory_order_relaxed); }

  /// A point at which long work can be reported on or cancelled. Any thread may call it.
  void checkpoint();

  /// Reports progress now. Only the calling thread may.
  void report();

 private:
  static constexpr Index task_cost = 1 << 18;  // Tens of microseconds: worth waking a thread for.
  static constexpr Index row_overhead = 32;

  void run(Index count, const std::function<void(Index, int)>& body);

  const Execution& execution_;
  int threads_;
  Index total_;
  std::atomic<Index> done_{0};
  std::atomic<bool> stopped_{false};
  std::thread::id caller_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point reported_ = std::chrono::steady_clock::now();
};

}  // namespace lbpcore
