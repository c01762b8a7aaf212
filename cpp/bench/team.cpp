#include <sched.h>

#include "bench/bench.hpp"

namespace alfven::bench {
namespace {

// Returns the places that the threads had.
Places move_threads(const Places& places) {
  Places before(places.size());
#pragma omp parallel num_threads(places.size())
  {
    const int thread = omp_get_thread_num();
    cpu_set_t cores;
    sched_getaffinity(0, sizeof(cores), &cores);
    for (int core = 0; core < CPU_SETSIZE; ++core) {
      if (CPU_ISSET(core, &cores)) before[thread].push_back(core);
    }
    CPU_ZERO(&cores);
    for (const int core : places[thread]) CPU_SET(core, &cores);
    sched_setaffinity(0, sizeof(cores), &cores);
  }
  return before;
}

}  // namespace

Team::Team(const Places& places)
    : threads(static_cast<int>(places.size())), before_(move_threads(places)) {}

Team::~Team() { move_threads(before_); }

}  // namespace alfven::bench
