// The CPU time that threads spend on chosen work. Unlike wall time it leaves out waiting, and other
// ranks that share the core.
#pragma once

#include <atomic>
#include <ctime>

namespace alfven {

class CpuMeter {
 public:
  template <class Work>
  void count(const Work& work) {
    const long before = now();
    work();
    nanoseconds_.fetch_add(now() - before, std::memory_order_relaxed);
  }

  double seconds() const { return 1e-9 * static_cast<double>(nanoseconds_.load()); }

 private:
  static long now() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
  }

  std::atomic<long> nanoseconds_ = 0;
};

}  // namespace alfven
