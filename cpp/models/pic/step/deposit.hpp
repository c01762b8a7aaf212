// The particles' linear response, with alpha the rotation in the acting B and W the shape:
//   J_g = sum q (alpha v) W_g,   M_gg' = sum beta q alpha W_g W_g',   rho_g = sum q W_g.
#pragma once

#include "models/pic/step/colours.hpp"
#include "models/pic/step/particles.hpp"

namespace alfven::pic {

class Deposit {
 public:
  explicit Deposit(Mesh& mesh);

  // Fills `Mesh::moments`, ghosts included. Collective.
  void response(const Particles& particles);

  // For diagnostics: a species' sums of q W times 1, v^2 / 2 and v, and if `all`, times the upper
  // triangle of v v, and v v^2 / 2. They take the place of `Mesh::moments`. Collective.
  static constexpr int basic_moments = 5, all_moments = 14;
  void velocity_moments(const Particles& particles, int species, bool all);

 private:
  Mesh& mesh_;
  Colours colours_;
  Halo sum_, fill_;
};

}  // namespace alfven::pic
