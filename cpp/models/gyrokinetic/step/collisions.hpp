// Coulomb collisions on any layout of ranks. They couple all velocities and species of a point. So
// ranks that split v, mu or the species share out their z and ky instead, and transpose h there
// and back.
#pragma once

#include <optional>

#include "models/gyrokinetic/step/coulomb.hpp"

namespace alfven::gyrokinetic {

struct CollisionSetup {
  const CoulombTables* tables;  // null without Coulomb collisions
  const Setup* transposed;      // the rank's `collision_share`, or null if it has all velocities
};

class Collisions {
 public:
  // The tube, the ranks and the tables must outlive it.
  Collisions(const Tube& tube, const Ranks& ranks, CollisionSetup setup);
  Collisions(const Collisions&) = delete;
  Collisions& operator=(const Collisions&) = delete;

  // To be called once the tube's wavenumbers have changed.
  void follow_wavenumbers();

  // `fields` must be those of `h`. They are out of date afterwards. Collective.
  void advance(std::span<ComplexPack> h, Fields& fields, double time, Order order);

  // This rank's share of the rate at which collisions change the free energy: [species][mode].
  // Collective.
  std::vector<double> dissipation(std::span<ComplexPack> h, Fields& fields);

 private:
  const Tube& points() const { return transposed_ ? *transposed_ : tube_; }
  Index first_mode() const { return Index{points().ky.first - tube_.ky.first} * tube_.nkx; }
  FieldView view(Fields& fields) const;
  std::array<double*, 2> both_sides(std::span<ComplexPack> h);
  ComplexPack* gathered(std::span<ComplexPack> h);

  const Tube& tube_;
  const Ranks& ranks_;
  std::optional<Tube> transposed_;
  Coulomb coulomb_;
  Array<ComplexPack> transposed_h_;
  Halo transpose_;
};

}  // namespace alfven::gyrokinetic
