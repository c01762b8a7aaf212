// One pass over the planes, in the order of a SweepPattern. All its messages start at once, and
// each slice of tasks begins when its own have arrived.
#pragma once

#include <vector>

#include "models/gyrokinetic/pattern.hpp"
#include "models/gyrokinetic/step/phases.hpp"
#include "parallel/halo.hpp"
#include "parallel/pipeline.hpp"

namespace alfven::gyrokinetic {

class Sweep {
 public:
  // `width` is the number of velocities in a vector.
  Sweep(const Tube& tube, const Ranks& ranks, Timers& timers, int largest_group, int width);

  const std::vector<Group>& groups() const { return groups_; }
  bool communicates() const { return communicates_; }
  const Complex* v_ghosts() const { return v_ghosts_.data(); }

  // Fills the ghosts of `h`, and calls task(i) for each groups()[i] once it has its own.
  template <class Task>
  void run(void* h, const Task& task) {
    start_halos(h);
    for (const Slice& slice : slices_) {
      await_halos(slice.first);
      const auto in_slice = [&](Index i) { task(slice.first + i); };
      if (communicates_) {
        overlapped_for(ranks_.all, slice.count, in_slice);
      } else {
        parallel_for(slice.count, in_slice);
      }
    }
  }

  // The halves of `run`, for a caller with its own loop. Groups must be awaited in order,
  // which takes no time unless their halos were started.
  void start_halos(void* h);
  void await_halos(Index group);

 private:
  struct Slice {
    Index first, count;
    std::vector<Halo> halos;
  };

  const Ranks& ranks_;
  Timers& timers_;
  std::vector<Group> groups_;
  std::vector<Slice> slices_;
  Array<Complex> v_ghosts_;
  std::array<double*, 2> fields_{};
  bool communicates_ = false;
  std::size_t arrived_ = 0;
};

}  // namespace alfven::gyrokinetic
