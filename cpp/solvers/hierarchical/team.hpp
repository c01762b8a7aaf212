// Nested loops over threads, for recursions of uneven depth. Results cannot depend on the thread
// count as long as each task writes its own output.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <utility>

#include "core/threads.hpp"

namespace alfven::hierarchical {

class Team {
 public:
  // `watch` is called now and then, from any thread. It ends the work by throwing.
  explicit Team(std::function<void()> watch = {}) : watch_(std::move(watch)) {}

  // Runs `work`, within which `for_each` is threaded. Throws what the first task to fail threw.
  void run(const std::function<void()>& work) {
#pragma omp parallel
    {
      [[maybe_unused]] const FlushToZero flush;
#pragma omp master
      attempt(work);
#pragma omp barrier
    }
    if (failure_) std::rethrow_exception(failure_);
  }

  // task(i) for 0 <= i < count. Unless it is `worth_threads`, on the calling thread alone.
  template <class Task>
  void for_each(Index count, bool worth_threads, const Task& task) {
    if (!worth_threads || count < 2 || omp_get_num_threads() == 1) {
      for (Index i = 0; i < count; ++i) task(i);
    } else {
      spread(count, std::cref(task));
    }
  }

  // Throws if the work should end.
  void check() {
    if (failed_) throw Cancelled();
    // Only the master thread sees signals, so the others must not take its turns.
    std::atomic<Clock::time_point>& next_look = on_master_thread() ? master_look_ : other_look_;
    if (!watch_ || Clock::now() < next_look.load()) return;
    next_look = Clock::now() + std::chrono::milliseconds(100);
    watch_();
  }

 private:
  using Clock = std::chrono::steady_clock;
  struct Cancelled : std::exception {};

  void spread(Index count, const std::function<void(Index)>& task) {
#pragma omp taskloop default(shared) num_tasks(std::min<Index>(count, 8 * omp_get_num_threads()))
    for (Index i = 0; i < count; ++i) attempt([&] { task(i); });
    if (failed_) throw Cancelled();
  }

  template <class Work>
  void attempt(const Work& work) {
    try {
      if (!failed_) work();
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  std::function<void()> watch_;
  std::atomic<Clock::time_point> master_look_, other_look_;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace alfven::hierarchical
