// The free energy that the bracket moves between modes (Nakata, Watanabe and Sugama, Phys. Plasmas
// 19, 022303, 2012). Since {X, h} = {X, g}, the mode k of a species gains
//
//   T_k = -n T <I[Re conj(g_k) {X, g}_k / F]> = sum_p J_k^pq,       k + p + q = 0
//   J_k^pq = n T (px qy - py qx) <I[Re (X_p g_q - X_q g_p) g_k / F]> / 2
//
// X is the sum of three parts, J0 phi - v_s v J0 A + W B, and so are T and J.
#pragma once

#include <array>
#include <vector>

#include "models/gyrokinetic/step/state.hpp"

namespace alfven::gyrokinetic {

// Which X advects which g, as factors.
struct Advection {
  std::array<double, 3> parts;     // of phi, A and B
  std::vector<double> of_x, of_g;  // [mode]

  ALFVEN_FIELDS(parts, of_x, of_g)
};

// A mode by its place in the whole grid: the row of ky, then the place in kx.
using ModePlace = std::array<int, 2>;

// X and g = h + E X on one plane.
class NonAdiabatic {
 public:
  NonAdiabatic(const State<Pack>& state, Plane plane)
      : state_(state),
        first_(state.tube.stored(plane) * state.tube.modes()),
        first_field_(state.tube.stored_z(plane.z) * state.tube.modes()),
        thermal_speed_(state.tube.species[plane.species].thermal_speed),
        response_(state.coefficients.response(state.tube.stored(plane))),
        weight_(state.tube.line_weight[plane.z] * state.tube.weight(plane) *
                state.tube.species[plane.species].charge / response_) {}

  // The parts of X, with that of A over v.
  std::array<Complex, 3> x(Index mode) const {
    const Tube& tube = state_.tube;
    const double j0 = tube.j0[first_ + mode];
    const Potentials& fields = state_.fields[first_field_ + mode];
    return {j0 * fields.phi, (-thermal_speed_ * j0) * fields.a,
            tube.compressible ? tube.w[first_ + mode] * state_.b[first_field_ + mode] : Complex{}};
  }

  // Calls body(k, g) for each vector of a row.
  template <class Body>
  void for_each_vector(Index mode, const Body& body) const {
    const auto [of_phi, of_a, of_b] = x(mode);
    const int packs = state_.tube.packs();
    const ComplexPack* h = state_.h + (first_ + mode) * packs;
    for (int k = 0; k < packs; ++k) {
      const Velocities<Pack>& at = state_.coefficients.velocities()[k];
      body(k, at.owned * (h[k] + (response_ * at.f) * (of_phi + of_b + at.v * of_a)));
    }
  }

  // The weights of one vector in n T <I[. / F]>.
  Pack weights(int k) const {
    const Velocities<Pack>& at = state_.coefficients.velocities()[k];
    return weight_ / (at.f + (1.0 - at.owned));
  }

 private:
  const State<Pack>& state_;
  Index first_, first_field_;
  double thermal_speed_, response_, weight_;
};

// This rank's share of J_k^pq for each chosen k, as [k][part][species][py][px] with py of both
// signs. Collective.
std::vector<double> triad_transfer(const State<Pack>& state, const Ranks& ranks,
                                   const std::vector<ModePlace>& chosen);

}  // namespace alfven::gyrokinetic
