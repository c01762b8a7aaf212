// Quasi-neutrality, Ampere's law along B and, if the tube is compressible, pressure balance across
// it:
//
//   permittivity phi - coupling B = sum_s n e I[J0 h]
//   coupling phi + stiffness B = -sum_s n e I[W h]
//
// All are pointwise in (kx, ky, z), but for the zonal average.
#pragma once

#include "core/array.hpp"
#include "models/gyrokinetic/step/coefficients.hpp"
#include "parallel/halo.hpp"

namespace alfven::gyrokinetic {

// The sums of h and of v h over one row.
struct RowSums {
  Complex density, flow;
};

// Those of one plane, taken row by row as h is written.
class Moments {
 public:
  explicit Moments(RowSums* sums) : sums_(sums) {}

  ALFVEN_INLINE void add(const Velocities& at, const ComplexPack& h) {
    density_ += h;
    flow_ += at.v * h;
  }

  ALFVEN_INLINE void end_row(Index mode) {
    sums_[mode] = {sum(density_), sum(flow_)};
    density_ = flow_ = ComplexPack{};
  }

 private:
  ComplexPack density_{}, flow_{};
  RowSums* sums_;
};

// phi and B at one point, from the right-hand sides of their equations without the sign.
ALFVEN_INLINE std::pair<Complex, Complex> phi_and_b(const Tube& tube, Index point, Complex charge,
                                                    Complex pressure) {
  const double cross = tube.cross_response[point];
  return {tube.phi_response[point] * charge + cross * pressure,
          cross * charge + tube.b_response[point] * pressure};
}

class Fields {
 public:
  Fields(const Tube& tube, const Coefficients& coefficients, const Ranks& ranks);

  ALFVEN_INLINE Moments moments(Plane plane) {
    return Moments(&sums_[tube_.stored(plane) * tube_.modes()]);
  }

  // Solves for the fields from the moments of every plane, added in a fixed order.
  void solve();

  // [z][mode]. After a change to `owned`, call `fill_ghosts`.
  const Potentials* with_ghosts() const { return potentials_.data(); }
  std::span<Potentials> owned();
  void fill_ghosts();

  // The same for B. Both are empty unless the tube is compressible.
  const Complex* b_with_ghosts() const { return b_.data(); }
  std::span<Complex> owned_b();

 private:
  void sum_sources(int z);
  void add_zonal_response();

  const Tube& tube_;
  const Coefficients& coefficients_;
  const Ranks& ranks_;
  Array<RowSums> sums_;  // [plane][mode]
  Array<Potentials> potentials_;
  Array<Complex> b_;
  Array<Complex> zonal_average_;
  Halo halo_;
};

}  // namespace alfven::gyrokinetic
