// Quasi-neutrality and Ampere's law. Both are pointwise in (kx, ky, z), but for the zonal average.
#pragma once

#include "core/array.hpp"
#include "models/gyrokinetic/step/coefficients.hpp"
#include "parallel/halo.hpp"

namespace alfven::gyrokinetic {

// One plane's share of the charge and the current, summed row by row as h is written.
class Moments {
 public:
  Moments(Potentials* shares, const double* j0, double charge_weight, double thermal_speed)
      : shares_(shares), j0_(j0), charge_weight_(charge_weight), thermal_speed_(thermal_speed) {}

  ALFVEN_INLINE void add(const Velocities& at, const ComplexPack& h) {
    density_ += h;
    flow_ += at.v * h;
  }

  ALFVEN_INLINE void end_row(Index mode) {
    const double weight = charge_weight_ * j0_[mode];
    shares_[mode] = {weight * sum(density_), (weight * thermal_speed_) * sum(flow_)};
    density_ = flow_ = ComplexPack{};
  }

 private:
  ComplexPack density_{}, flow_{};
  Potentials* shares_;
  const double* j0_;
  double charge_weight_, thermal_speed_;
};

class Fields {
 public:
  Fields(const Tube& tube, const Coefficients& coefficients, const Ranks& ranks);

  ALFVEN_INLINE Moments moments(Plane plane) {
    const Index stored = tube_.stored(plane);
    const Species& species = tube_.species[plane.species];
    return {&shares_[stored * tube_.modes()], &tube_.j0[stored * tube_.modes()],
            species.charge * tube_.weight(plane), species.thermal_speed};
  }

  // Solves for phi and A from the moments of every plane, added in a fixed order.
  void solve();

  // [z][mode]. After a change to `owned`, call `fill_ghosts`.
  const Potentials* with_ghosts() const { return potentials_.data(); }
  std::span<Potentials> owned();
  void fill_ghosts();

 private:
  void add_zonal_response();

  const Tube& tube_;
  const Coefficients& coefficients_;
  const Ranks& ranks_;
  Array<Potentials> shares_;  // [plane][mode]: charge and current
  Array<Potentials> potentials_;
  Array<Complex> zonal_average_;
  Halo halo_;
};

}  // namespace alfven::gyrokinetic
