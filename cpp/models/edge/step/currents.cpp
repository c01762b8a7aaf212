// The E x B drift and the currents, with the work that they do.
#include <algorithm>

#include "models/edge/step/balance.hpp"
#include "models/edge/terms/current.hpp"
#include "models/edge/terms/drifts.hpp"
#include "models/edge/terms/sheath.hpp"

namespace alfven::edge {

// From the potential at the nodes, so that the flow has no divergence in a uniform field. It
// takes plasma out through a wall, and brings none in.
void Balance::find_electric_drift(const State& state) {
  const Drifts& drifts = problem.drifts;
  const ConstValues potential = state.potential[0];
  set_slopes(of_potential, 1, [&](const Face& face) { return face.jump(potential); });
  std::ranges::fill(node_potential_, 0);
  for (int k = 0; k < std::ssize(drifts.corner_nodes); ++k) {
    node_potential_[drifts.corner_nodes[k]] += drifts.corner_weights[k] * potential[k / 4];
  }
  for (int f = 0; f < mesh.face_count(); ++f) {
    const Face& face = mesh.faces[f];
    const double flow = electric_drift(drifts, f, node_potential_);
    face_sum_[electric_flow][f] = face.kind == Kind::wall && flow * face.outward() < 0 ? 0 : flow;
  }
}

// `charge_flux` is the ions' sum of Z G. Adds -j . grad phi to the heat of whichever fluid carries
// j.
void Balance::carry_current(const State& state, int f, double charge_flux) {
  const Face& face = mesh.faces[f];
  if (!face.interior()) {
    const double share =
        face.kind == Kind::target ? sheath_electron_share(face_sum_[sheath_excess][f]) : 1;
    current[0][f] = electron_volt * charge_flux * (1 - share);
    return;
  }
  const Drifts& drifts = problem.drifts;
  const ConstValues potential = state.potential[0], te = state.t[electrons];
  const auto diamagnetic = [&](Sum pressure) {
    return drifts.magnetic[f] * face.between(sum[pressure]);
  };
  double of_electrons = diamagnetic(pe) + cross_field_current(drifts, face, face.between(sum[ne]),
                                                              potential, slopes(of_potential));
  if (f < mesh.x_faces) {
    const double parallel = state.current[0][f];
    of_electrons += parallel;
    voltage[0][f] = driving_voltage(face, sum[ne], te, potential, limit_[electrons][f]) -
                    parallel * parallel_resistance(problem.transport, face,
                                                   face.between(sum[z_eff]), face.between(te));
  }
  current[0][f] = of_electrons + diamagnetic(ion_pressure);
  face_heat_[electrons][f] -= of_electrons * face.jump(potential);
  face_heat_[ions][f] -= diamagnetic(ion_pressure) * face.jump(potential);
}

}  // namespace alfven::edge
