#include "models/gyrokinetic/step/sweep.hpp"

#include <algorithm>

#include "models/gyrokinetic/step/faces.hpp"

namespace alfven::gyrokinetic {
namespace {

// More slices hide more of the first one's wait, and cost more messages and barriers.
constexpr int slices_per_species = 8;

}  // namespace

Sweep::Sweep(const Tube& tube, const Ranks& ranks, Timers& timers, int largest_group)
    : ranks_(ranks),
      timers_(timers),
      v_ghosts_(tube.v.is_split() ? 4 * tube.stored_planes() * tube.modes() : 0) {
  const int per_level = (tube.mu.count + largest_group - 1) / largest_group;
  const int size = (tube.mu.count + per_level - 1) / per_level;
  const auto add_group = [&](int s, int z, int mu) {
    groups_.push_back({s, z, mu, std::min(size, tube.mu.count - mu)});
  };
  const auto end_slice = [&](std::optional<Halo> halo) {
    const Index first = slices_.empty() ? 0 : slices_.back().first + slices_.back().count;
    slices_.push_back({first, std::ssize(groups_) - first, std::move(halo)});
  };

  std::vector<int> interior, ends;
  for (int z = 0; z < tube.z.count; ++z) {
    (z < tube.z.ghosts || z >= tube.z.count - tube.z.ghosts ? ends : interior).push_back(z);
  }

  // First the levels that need nothing from the neighbours in z.
  const bool across = tube.mu.ghosts > 0 || tube.v.is_split();
  const int levels = static_cast<int>(interior.size());
  const int parts = std::min(levels, across ? slices_per_species : 1);
  int label = 0;
  for (int s = 0; s < tube.species_count(); ++s) {
    for (int part = 0; part < parts; ++part) {
      const Extent share = Extent::share(levels, parts, part);
      const auto some = std::span(interior).subspan(share.first, share.count);
      for (const int z : some) {
        for (int mu = 0; mu < tube.mu.count; mu += size) add_group(s, z, mu);
      }
      if (!across && ends.empty()) continue;
      Faces faces(tube, ranks.grid);
      faces.add_mu_and_v(label++, s, some);
      end_slice(std::move(faces).halo());
    }
  }
  if (ends.empty()) {
    if (!across) end_slice(std::nullopt);
    return;
  }

  // Then those that do, pipelined in mu.
  int z_label = 0;
  for (int s = 0; s < tube.species_count(); ++s) {
    for (int mu = 0; mu < tube.mu.count; mu += size) {
      for (const int z : ends) add_group(s, z, mu);
      Faces faces(tube, ranks.grid);
      faces.add_z(z_label++, s, mu, groups_.back().count);
      if (mu == 0) faces.add_mu_and_v(label++, s, ends);
      end_slice(std::move(faces).halo());
    }
  }
}

void Sweep::start_halos(ComplexPack* h) {
  if (!slices_.front().halo) return;
  const Timers::Scope timed(timers_, phase::halos);
  fields_ = {reinterpret_cast<double*>(h), v_ghosts_.doubles().data()};
  arrived_ = 0;
  for (Slice& slice : slices_) {
    if (slice.halo) slice.halo->start(fields_);
  }
  if (!ranks_.overlap) await_halos(std::ssize(groups_));
}

void Sweep::await_halos(Index group) {
  for (; arrived_ < slices_.size() && slices_[arrived_].first <= group; ++arrived_) {
    const Timers::Scope timed(timers_, phase::halos);
    if (auto& halo = slices_[arrived_].halo) halo->finish(fields_);
  }
}

}  // namespace alfven::gyrokinetic
