// Loops over OpenMP threads. Results cannot depend on the thread count as long as each task
// writes its own output.
#pragma once

#include <omp.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#if defined(__SSE2__)
#include <xmmintrin.h>
#endif

namespace alfven {

using Index = std::ptrdiff_t;

// Denormal numbers count as zero on this thread while the object lives. They are a hundred times
// slower, and the setting must not leak into Python.
class FlushToZero {
 public:
#if defined(__SSE2__)
  FlushToZero() : saved_(_mm_getcsr()) { _mm_setcsr(saved_ | flush_results | flush_operands); }
  ~FlushToZero() { _mm_setcsr(saved_); }
  FlushToZero(const FlushToZero&) = delete;
  FlushToZero& operator=(const FlushToZero&) = delete;

 private:
  static constexpr unsigned flush_results = 0x8000, flush_operands = 0x40;
  unsigned saved_;
#endif
};

// The thread that may call MPI.
inline bool on_master_thread() { return omp_get_thread_num() == 0; }

// Calls task(i) for 0 <= i < count; inside another such loop, on the calling thread alone.
// A thread starts with its own contiguous share, the same in every loop, so it finds the data that
// it touched before. Then it helps with the others' shares.
template <class Task>
void parallel_for(Index count, const Task& task) {
  const int threads = omp_in_parallel() != 0 || count < 2 ? 1 : omp_get_max_threads();
  if (threads == 1) {
    [[maybe_unused]] const FlushToZero flush;
    for (Index i = 0; i < count; ++i) task(i);
    return;
  }
  struct alignas(128) Share {
    Index next, end;
  };
  thread_local std::vector<Share> storage;
  storage.resize(threads);
  Share* shares = storage.data();
  for (int t = 0; t < threads; ++t) shares[t] = {count * t / threads, count * (t + 1) / threads};
#pragma omp parallel num_threads(threads)
  {
    [[maybe_unused]] const FlushToZero flush;
    for (int t = 0; t < threads; ++t) {
      Share& share = shares[(omp_get_thread_num() + t) % threads];
      const std::atomic_ref<Index> next(share.next);
      for (Index i = next++; i < share.end; i = next++) task(i);
    }
  }
}

}  // namespace alfven
