// A function of R and Z, with its gradient, from values on the nodes. Each node has the parabola
// that best fits those within two steps, and a point blends the parabolas of the four nodes round
// it.
#pragma once

#include <vector>

#include "models/equilibrium/step/hexagons.hpp"

namespace alfven::equilibrium {

class NodalFlux {
 public:
  // Each ring must go once round node 0. Beyond the last, the parabolas hold up to `curved_for`,
  // and then go on in straight lines.
  NodalFlux(const Grid& grid, std::span<const double> values, double curved_for);

  using Sample = std::array<double, 3>;  // the value and its two derivatives
  Sample at(double r, double z) const;

 private:
  struct Parabola {
    double r, z, angle;  // from node 0, with the angle from the cut
    double value;
    std::array<double, 5> terms;  // of dr, dz, dr^2, dr dz and dz^2

    Sample at(double at_r, double at_z) const;
  };

  // Where a ray from node 0 meets a ring.
  struct Meeting {
    const Parabola *before, *after;
    double share, distance;
  };

  void fit(const Node& node);
  double angle_of(double r, double z) const;
  Meeting meet(int ring, double angle, double along_r, double along_z) const;

  int rings_;
  double axis_r_, axis_z_, cut_, curved_for_;
  std::vector<Parabola> nodes_;
};

}  // namespace alfven::equilibrium
