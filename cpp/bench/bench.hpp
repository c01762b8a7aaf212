// What the machine can do. Times are in seconds, and the best of several tries.
#pragma once

#include <omp.h>

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "core/threads.hpp"
#include "parallel/communicator.hpp"

namespace alfven::bench {

// For each thread, the cores that it may run on.
using Places = std::vector<std::vector<int>>;

// Puts the threads in their places while it lives.
class Team {
 public:
  explicit Team(const Places& places);
  ~Team();
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  const int threads;

 private:
  Places before_;
};

template <class Work>
double best_of(int tries, const Work& work) {
  double best = std::numeric_limits<double>::infinity();
  for (int i = 0; i < tries; ++i) {
    const double start = omp_get_wtime();
    work();
    best = std::min(best, omp_get_wtime() - start);
  }
  return best;
}

// Copy, scale, add and triad on arrays of `size` doubles: McCalpin, IEEE TCCA Newsletter, Dec.
// 1995. The pages are first touched by the threads that use them, or else all by the first.
std::array<double, 4> stream(const Places& places, Index size, bool shared_touch, int tries);

// A load that depends on the one before, in a random cycle through so many bytes.
double load_latency(Index bytes);

// Operations in a second on all threads. The peak is that of multiply-adds in registers. Fourier
// transforms in the first cache mix loads, sums and products as the models' kernels do, and their
// rate is the median, since it serves to predict long runs.
double peak_rate(const Places& places);
double transform_rate(const Places& places);

// One parallel region, one barrier, and one atomic addition while all threads make them.
std::array<double, 3> thread_overheads(const Places& places);

// One region that sums an array of `size` doubles over the threads.
double array_reduction(const Places& places, int size);

// Half of a round trip. Both ranks call it.
double ping_pong(const Communicator& comm, int peer, Index doubles);

}  // namespace alfven::bench
