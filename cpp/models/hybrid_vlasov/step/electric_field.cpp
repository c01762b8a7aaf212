#include "models/hybrid_vlasov/step/electric_field.hpp"

#include <algorithm>
#include <numbers>

namespace alfven::hybrid_vlasov {
namespace {

// Van Leer's limited change across the cell at `f`.
ALFVEN_INLINE Pack limited_change(const double* f, Index step) {
  if (step == 0) return Pack{};
  const Pack below = load(f) - load(f - step), above = load(f + step) - load(f);
  const Pack product = below * above;
  return product > 0 ? 2 * product / (below + above) : Pack{};
}

// The values on the low and the high side of an edge, from the two points next to it along an axis.
ALFVEN_INLINE std::array<Pack, 2> either_side(const double* f, Index step) {
  return {load(f - step) + 0.5 * limited_change(f - step, step),
          load(f) - 0.5 * limited_change(f, step)};
}

// The edges along one axis, a. The axes b and c follow it in cyclic order.
class Edges {
 public:
  Edges(const Mesh& mesh, FieldView magnetic, int a)
      : setup_(mesh.setup),
        a_(a),
        b_((a + 1) % 3),
        c_((a + 2) % 3),
        steps_(mesh),
        magnetic_(magnetic),
        current_(mesh.current),
        ions_(mesh.ions),
        background_(mesh.background_edges.from(3 * a)),
        solved_(mesh.solved_edges[a]),
        electric_(mesh.electric[a]) {}

  // Returns the rates.
  ALFVEN_INLINE std::array<Pack, 2> operator()(Index i, int count) const {
    const Index sa = steps_.index[a_], sb = steps_.index[b_], sc = steps_.index[c_];
    const std::array<Pack, 2> b1_b = either_side(magnetic_[b_] + i, sc),
                              b1_c = either_side(magnetic_[c_] + i, sb);
    const Pack b0_b = load(background_[b_] + i), b0_c = load(background_[c_] + i);
    const Pack b_a = load(background_[a_] + i) +
                     0.5 * (round_edge(magnetic_[a_] + i) + round_edge(magnetic_[a_] + i + sa));

    const Pack inverse_charge =
        1 / max(round_edge(ions_[charge_density] + i), broadcast(setup_.least_charge_density));
    const Pack j_b = mean_of_four(current_[b_] + i, sa, -sb),
               j_c = mean_of_four(current_[c_] + i, sa, -sc);
    const auto [share_b, share_c] =
        whistler_shares(i, b_a, max(abs(b0_b + b1_b[0]), abs(b0_b + b1_b[1])),
                        max(abs(b0_c + b1_c[0]), abs(b0_c + b1_c[1])), inverse_charge);
    const Pack electrons_b = 2 * abs(j_b) * inverse_charge,
               electrons_c = 2 * abs(j_c) * inverse_charge;

    // The four cells round the edge: [side along b][side along c].
    std::array<std::array<Pack, 2>, 2> states;
    std::array<Pack, 2> out_b, out_c;  // the fastest signals towards each side
    out_b = out_c = {broadcast(1e-20), broadcast(1e-20)};
    Pack fastest{};
    unrolled<4>([&](int corner) {
      const int side_b = corner / 2, side_c = corner % 2;
      const Index cell = i - (1 - side_b) * sb - (1 - side_c) * sc;
      const auto at_edge = [&](const double* u) {
        return load(u) + (0.5 - side_b) * limited_change(u, sb) +
               (0.5 - side_c) * limited_change(u, sc);
      };
      const Pack u_b = at_edge(ions_[weighted_flow + b_] + cell),
                 u_c = at_edge(ions_[weighted_flow + c_] + cell);
      const Pack b_b = b0_b + b1_b[side_c], b_c = b0_c + b1_c[side_b];
      states[side_b][side_c] = b_b * u_c - b_c * u_b;

      const Waves waves = wave_speeds(cell, b_a * b_a + b_b * b_b + b_c * b_c);
      const auto speed = [&](Pack share, Pack electrons) {
        const Pack dispersion = min(waves.dispersion, share * waves.dispersion + electrons);
        return min(waves.fast + (waves.alfven + dispersion), broadcast(setup_.max_wave_speed));
      };
      const Pack speed_b = speed(share_b, electrons_b), speed_c = speed(share_c, electrons_c);
      out_b = {max(out_b[0], speed_b - u_b), max(out_b[1], speed_b + u_b)};
      out_c = {max(out_c[0], speed_c - u_c), max(out_c[1], speed_c + u_c)};
      const Pack signal =
          max(min(waves.fast, broadcast(setup_.max_wave_speed)), waves.alfven + waves.dispersion);
      fastest = max(fastest, max((abs(u_b) + signal) * steps_.inverse_length[b_],
                                 (abs(u_c) + signal) * steps_.inverse_length[c_]));
    });

    const Pack low_b = out_b[1] / (out_b[0] + out_b[1]), low_c = out_c[1] / (out_c[0] + out_c[1]);
    Pack e = low_b * (low_c * states[0][0] + (1 - low_c) * states[0][1]) +
             (1 - low_b) * (low_c * states[1][0] + (1 - low_c) * states[1][1]);
    // B1 alone diffuses: with B0, a dipole at rest would drive a field.
    const Pack diffusion_b = low_b * out_b[0], diffusion_c = low_c * out_c[0];
    if (setup_.upwind) e += diffusion_b * (b1_c[1] - b1_c[0]) - diffusion_c * (b1_b[1] - b1_b[0]);

    const Pack b_b = b0_b + 0.5 * (load(magnetic_[b_] + i) + load(magnetic_[b_] + i - sc));
    const Pack b_c = b0_c + 0.5 * (load(magnetic_[c_] + i) + load(magnetic_[c_] + i - sb));
    if (setup_.hall) e += (j_b * b_c - j_c * b_b) * inverse_charge;
    const Pack resistivity =
        setup_.resistivity * sqrt(b_a * b_a + b_b * b_b + b_c * b_c) * inverse_charge;
    e += resistivity * load(current_[a_] + i);

    // The shortest wave is damped along all three axes, though this edge sees only two.
    const Vector& per = steps_.inverse_length;
    const Pack damping =
        2 * (diffusion_b * per[b_] + diffusion_c * per[c_] +
             max(diffusion_b, diffusion_c) * per[a_] + resistivity / mu0 * dot(per, per));
    const Mask solved = load(solved_ + i) > 0;
    store(electric_ + i, solved ? e : Pack{}, count);
    return {solved ? fastest : Pack{}, solved ? damping : Pack{}};
  }

 private:
  ALFVEN_INLINE static Pack mean_of_four(const double* f, Index one, Index other) {
    return 0.25 * ((load(f) + load(f + one)) + (load(f + other) + load(f + one + other)));
  }

  ALFVEN_INLINE Pack round_edge(const double* f) const {
    return mean_of_four(f, -steps_.index[b_], -steps_.index[c_]);
  }

  // How much of the grid's whistler speed the Hall term has along b, and along c. Whistlers have
  // w = k k_par vA d_i, so they need a field along that axis. Across B there is only the Hall drift
  // wave, which runs across the gradient of the density.
  ALFVEN_INLINE std::array<Pack, 2> whistler_shares(Index i, Pack b_a, Pack b_b, Pack b_c,
                                                    Pack inverse_charge) const {
    if (!setup_.directed_whistlers) return {broadcast(1), broadcast(1)};
    const Index sa = steps_.index[a_], sb = steps_.index[b_], sc = steps_.index[c_];
    const double* charge = ions_[charge_density] + i;
    const auto rise = [&](Index along, Index across) {
      return abs((load(charge) + load(charge - across)) -
                 (load(charge - along) + load(charge - along - across)));
    };
    const Pack rise_a = abs(round_edge(charge + sa) - round_edge(charge - sa));
    const Pack inverse_field = 1 / sqrt(max(b_a * b_a + b_b * b_b + b_c * b_c, broadcast(1e-300)));
    return {b_b * inverse_field + 0.5 * (rise_a + rise(sc, sb)) * inverse_charge,
            b_c * inverse_field + 0.5 * (rise_a + rise(sb, sc)) * inverse_charge};
  }

  // The whistler at the scale of a cell has the sum of the last two, which need the Hall term.
  struct Waves {
    Pack fast, alfven, dispersion;
  };

  ALFVEN_INLINE Waves wave_speeds(Index cell, Pack field_squared) const {
    const Pack mass = max(load(ions_[mass_density] + cell), broadcast(setup_.least_mass_density));
    const Pack inverse_mass = 1 / mass, alfven_squared = field_squared * (1 / mu0) * inverse_mass;
    const Pack fast =
        sqrt(alfven_squared + 1.5 * max(load(ions_[pressure] + cell), Pack{}) * inverse_mass);
    if (!setup_.hall) return {fast, Pack{}, Pack{}};
    const Pack charge =
        max(load(ions_[charge_density] + cell), broadcast(setup_.least_charge_density));
    const double wavenumber =
        std::numbers::pi * std::max(steps_.inverse_length[b_], steps_.inverse_length[c_]);
    const Pack h = wavenumber * wavenumber / mu0 * mass / (charge * charge);  // (k d_i)^2
    const Pack alfven = sqrt(alfven_squared);
    return {fast, alfven, alfven * 2 * h / sqrt(1 + h)};
  }

  const Setup& setup_;
  int a_, b_, c_;
  Steps steps_;
  FieldView magnetic_, current_, ions_, background_;
  const double* solved_;
  double* electric_;
};

}  // namespace

void find_current(Mesh& mesh, FieldView magnetic) {
  const Steps steps(mesh);
  const FieldView current = mesh.current;
  for_each_pack(mesh.subdomain, mesh.grown(1, 1), [=](Index i, int count) {
    const auto derivative = [&](int component, int axis) {
      const double* b = magnetic[component] + i;
      return (load(b) - load(b - steps.index[axis])) * (steps.inverse_length[axis] / mu0);
    };
    unrolled<3>([&](int a) {
      const int b = (a + 1) % 3, c = (a + 2) % 3;
      store(current[a] + i, derivative(c, b) - derivative(b, c), count);
    });
  });
}

FieldRates find_electric(Mesh& mesh, FieldView magnetic) {
  FieldRates rates{};
  for (int axis = 0; axis < 3; ++axis) {
    const auto [waves, damping] =
        max_over<2>(mesh.subdomain, mesh.subdomain.cells(), Edges(mesh, magnetic, axis));
    rates = {std::max(rates.waves, waves), std::max(rates.damping, damping)};
  }
  return rates;
}

}  // namespace alfven::hybrid_vlasov
