#include "models/gyrokinetic/step/collisions.hpp"

#include <algorithm>

#include "models/gyrokinetic/pattern.hpp"
#include "models/gyrokinetic/step/responses.hpp"

namespace alfven::gyrokinetic {

Collisions::Collisions(const Tube& tube, const Ranks& ranks, CollisionSetup setup)
    : tube_(tube),
      ranks_(ranks),
      transposed_(setup.transposed != nullptr ? std::optional<Tube>(*setup.transposed)
                                              : std::nullopt),
      coulomb_(points(), *setup.tables) {
  if (!transposed_) return;
  transposed_h_ = Array<ComplexPack>(points().stored_planes() * points().plane_size());
  transpose_ = Halo(ranks.all, collision_transpose(tube, points().species_count(), ranks.grid));
  follow_wavenumbers();
}

void Collisions::follow_wavenumbers() {
  if (!transposed_ || transposed_->z.count == 0) return;
  std::copy_n(&tube_.kx_offsets[first_mode() / tube_.nkx], transposed_->ky.count,
              transposed_->kx_offsets.begin());
  tabulate_responses(*transposed_, ranks_.alone);
}

FieldView Collisions::view(Fields& fields) const {
  const Index first = (points().z.first - tube_.z.first) * tube_.modes() + first_mode();
  return {fields.owned().data() + first,
          tube_.compressible ? fields.owned_b().data() + first : nullptr, tube_.modes()};
}

std::array<double*, 2> Collisions::both_sides(std::span<ComplexPack> h) {
  return {reinterpret_cast<double*>(h.data()), transposed_h_.doubles().data()};
}

ComplexPack* Collisions::gathered(std::span<ComplexPack> h) {
  if (!transposed_) return h.data();
  transpose_.fill(both_sides(h));
  return transposed_h_.data();
}

void Collisions::advance(std::span<ComplexPack> h, Fields& fields, double time, Order order) {
  coulomb_.advance(gathered(h), view(fields), time, order);
  if (!transposed_) return;
  transpose_.start_sum(both_sides(h));
  parallel_for(tube_.stored_planes(), [&](Index plane) {
    std::fill_n(&h[plane * tube_.plane_size()], tube_.plane_size(), ComplexPack{});
  });
  transpose_.finish_sum(both_sides(h));
}

std::vector<double> Collisions::dissipation(std::span<ComplexPack> h, Fields& fields) {
  const std::vector<double> rates = coulomb_.dissipation(gathered(h), view(fields));
  const int count = points().species_count();
  const Index modes = tube_.modes();
  std::vector<double> totals(count * modes);
  for (Index i = 0; i < std::ssize(rates); ++i) {
    totals[i % count * modes + first_mode() + i / count % points().modes()] += rates[i];
  }
  ranks_.velocities.sum(totals);
  if (tube_.v.first > 0 || tube_.mu.first > 0) std::ranges::fill(totals, 0.0);
  const auto own = totals.begin() + ranks_.grid.along("species").extent(count).first * modes;
  return {own, own + tube_.species_count() * modes};
}

}  // namespace alfven::gyrokinetic
