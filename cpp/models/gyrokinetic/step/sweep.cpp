#include "models/gyrokinetic/step/sweep.hpp"

namespace alfven::gyrokinetic {

Sweep::Sweep(const Tube& tube, const Ranks& ranks, Timers& timers, int largest_group, int width)
    : ranks_(ranks),
      timers_(timers),
      v_ghosts_(tube.v.is_split() ? 4 * tube.stored_planes() * tube.modes() : 0) {
  SweepPattern pattern(tube, ranks.grid, largest_group, {lanes, width});
  groups_ = std::move(pattern.groups);
  for (const auto& [first, count, halos] : pattern.slices) {
    slices_.push_back({first, count, {}});
    for (const Pattern& halo : halos) slices_.back().halos.emplace_back(ranks.all, halo);
    communicates_ |= !halos.empty();
  }
  arrived_ = slices_.size();
}

void Sweep::start_halos(void* h) {
  if (!communicates_) return;
  const Timers::Scope timed(timers_, phase::halos);
  fields_ = {static_cast<double*>(h), v_ghosts_.doubles().data()};
  arrived_ = 0;
  for (Slice& slice : slices_) {
    for (Halo& halo : slice.halos) halo.start(fields_);
  }
  if (!ranks_.overlap) await_halos(std::ssize(groups_));
}

void Sweep::await_halos(Index group) {
  for (; arrived_ < slices_.size() && slices_[arrived_].first <= group; ++arrived_) {
    const Timers::Scope timed(timers_, phase::halos);
    for (Halo& halo : slices_[arrived_].halos) halo.finish(fields_);
  }
}

}  // namespace alfven::gyrokinetic
