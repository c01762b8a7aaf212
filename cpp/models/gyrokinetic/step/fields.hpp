// Quasi-neutrality, Ampere's law along B and, if the tube is compressible, pressure balance across
// it:
//
//   permittivity phi - coupling B = sum_s n e I[J0 h]
//   coupling phi + stiffness B = -sum_s n e I[W h]
//
// All are pointwise in (kx, ky, z), but for the zonal average.
#pragma once

#include <span>

#include "core/array.hpp"
#include "models/gyrokinetic/setup.hpp"
#include "parallel/halo.hpp"

namespace alfven::gyrokinetic {

// phi and B at one point, from the right-hand sides of their equations without the sign.
ALFVEN_INLINE std::pair<Complex, Complex> phi_and_b(const Tube& tube, Index point, Complex charge,
                                                    Complex pressure) {
  const double cross = tube.cross_response[point];
  return {tube.phi_response[point] * charge + cross * pressure,
          cross * charge + tube.b_response[point] * pressure};
}

class Fields {
 public:
  Fields(const Tube& tube, const Ranks& ranks);

  // Solves for the fields, once their places hold this rank's charge, current and pressure.
  void solve();

  // [z][mode]. After a change to `owned`, call `fill_ghosts`.
  const Potentials* with_ghosts() const { return potentials_.data(); }
  std::span<Potentials> owned();
  void fill_ghosts();

  // The same for B. Both are empty unless the tube is compressible.
  const Complex* b_with_ghosts() const { return b_.data(); }
  std::span<Complex> owned_b();

 private:
  void add_zonal_response();

  const Tube& tube_;
  const Ranks& ranks_;
  Array<Potentials> potentials_;
  Array<Complex> b_;
  Array<Complex> zonal_average_;
  Halo halo_;
};

}  // namespace alfven::gyrokinetic
