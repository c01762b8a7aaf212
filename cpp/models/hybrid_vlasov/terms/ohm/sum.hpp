// The sum of the terms of Ohm's law on one edge, by upwind constrained transport (Londrillo and Del
// Zanna, J. Comput. Phys. 195, 17, 2004). The electrons' pressure has no part in Faraday's law.
#pragma once

#include "models/hybrid_vlasov/terms/ohm/convection.hpp"
#include "models/hybrid_vlasov/terms/ohm/hall.hpp"
#include "models/hybrid_vlasov/terms/ohm/resistivity.hpp"

namespace alfven::hybrid_vlasov {

template <class T>
struct OnEdge {
  T electric;
  T waves;    // the largest speed over the cell size, which the Courant numbers refer to
  T damping;  // half the fastest decay that upwinding and resistivity give
};

template <class Values, class T = typename Edge<Values>::T>
ALFVEN_INLINE OnEdge<T> ohms_law(const Setup& setup, const Edge<Values>& edge) {
  const Abc<double>& per_dx = edge.per_dx;
  const Abc<T> b = edge.magnetic(), j = edge.current_density();
  const T inverse_charge =
      1 / at_least(edge.mean_round(edge.charge_density), setup.least_charge_density);
  const std::array<T, 2> b1_b = edge.either_side(edge.b1.b, edge.step.c),
                         b1_c = edge.either_side(edge.b1.c, edge.step.b);
  std::array<Hall::Direction<T>, 2> whistlers{{{1 - T{}, T{}}, {1 - T{}, T{}}}};
  if (setup.directed_whistlers) {
    const Abc<T> largest{b.a, max(abs(edge.b0.b + b1_b[0]), abs(edge.b0.b + b1_b[1])),
                         max(abs(edge.b0.c + b1_c[0]), abs(edge.b0.c + b1_c[1]))};
    whistlers = Hall::directions(edge, j, largest, inverse_charge);
  }

  std::array<std::array<T, 2>, 2> convection;  // from each cell: [side along b][side along c]
  std::array<T, 2> out_b, out_c;               // the fastest signals towards each side
  out_b = out_c = {1e-20 - T{}, 1e-20 - T{}};
  T waves{};
  unrolled<4>([&](int corner) ALFVEN_INLINE_LAMBDA {
    const int side_b = corner / 2, side_c = corner % 2;
    const Index cell = edge.cell(side_b, side_c);
    const T u_b = edge.from_cell(edge.u_b, side_b, side_c),
            u_c = edge.from_cell(edge.u_c, side_b, side_c);
    const Abc<T> field{b.a, edge.b0.b + b1_b[side_c], edge.b0.c + b1_c[side_b]};
    convection[side_b][side_c] = Convection::electric(u_b, u_c, field);

    const T mass = at_least(edge.mass_density(cell), setup.least_mass_density), per_mass = 1 / mass;
    const T alfven_squared = Convection::alfven_squared(field, per_mass);
    const T fast = Convection::wave_speed(alfven_squared, edge.pressure(cell), per_mass);
    T alfven{}, dispersion{};  // their sum is the speed of the whistler
    if (setup.hall) {
      const T charge = at_least(edge.charge_density(cell), setup.least_charge_density);
      alfven = sqrt(alfven_squared);
      dispersion = Hall::wave_speed(alfven, mass, charge, per_dx);
    }
    const T speed_b = at_most(fast + (alfven + whistlers[0].of(dispersion)), setup.max_wave_speed),
            speed_c = at_most(fast + (alfven + whistlers[1].of(dispersion)), setup.max_wave_speed);
    out_b = {max(out_b[0], speed_b - u_b), max(out_b[1], speed_b + u_b)};
    out_c = {max(out_c[0], speed_c - u_c), max(out_c[1], speed_c + u_c)};
    const T signal = max(at_most(fast, setup.max_wave_speed), alfven + dispersion);
    waves = max(waves, max((abs(u_b) + signal) * per_dx.b, (abs(u_c) + signal) * per_dx.c));
  });

  const T low_b = out_b[1] / (out_b[0] + out_b[1]), low_c = out_c[1] / (out_c[0] + out_c[1]);
  T e = low_b * (low_c * convection[0][0] + (1 - low_c) * convection[0][1]) +
        (1 - low_b) * (low_c * convection[1][0] + (1 - low_c) * convection[1][1]);
  // B1 alone diffuses: with B0, a dipole at rest would drive a field.
  const T diffusion_b = low_b * out_b[0], diffusion_c = low_c * out_c[0];
  if (setup.upwind) e += diffusion_b * (b1_c[1] - b1_c[0]) - diffusion_c * (b1_b[1] - b1_b[0]);
  if (setup.hall) e += Hall::electric(j, b, inverse_charge);
  const T eta = Resistivity::eta(setup, b, inverse_charge);
  e += Resistivity::electric(eta, j);

  // The shortest wave is damped along all three axes, though this edge sees only two.
  const T upwinding =
      diffusion_b * per_dx.b + diffusion_c * per_dx.c + max(diffusion_b, diffusion_c) * per_dx.a;
  return {e, waves, 2 * upwinding + 0.5 * Resistivity::largest_frequency(eta, per_dx)};
}

}  // namespace alfven::hybrid_vlasov
