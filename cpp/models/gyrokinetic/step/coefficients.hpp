// The factors of the linear terms, tabulated once. The Maxwellian is the product of
// F(v) = exp(-v^2/2) and a factor that is constant on a plane.
#pragma once

#include <array>
#include <vector>

#include "models/gyrokinetic/setup.hpp"

namespace alfven::gyrokinetic {

// Functions of v, on one vector of the row.
struct Velocities {
  Pack v, v_squared;
  Pack f, v_f;  // F and v F; zero beyond v_max
  // The grid's differences of these: d/dv, and the collisions' d2/dv2 + v d/dv.
  Pack dv_v_f, v_collisions_of_v_f, v_collisions_of_f;
  std::array<Pack, 4> mirror_weights;  // the conservative scheme's d/dv: of v - 2 dv to v + 2 dv
  Pack owned;                          // 1, or 0 on the lanes that only fill up the last vector
};

struct PlaneFactors {
  double t_over_e;
  double mu_b;
  double drift_x, drift_y, curvature_y;  // the geometry's, times T / e
  double drive, drive_v_squared;         // omega_* / ky = drive + drive_v_squared v^2
  double streaming;                      // v_s / (B J dz)
  double mirror;                         // v_s mu B' / (B J)
  double collision_frequency;
  double gyro_diffusion;  // b / k_perp^2, or 0 if collisions leave it out
  double volume;          // n_s times the weight in velocity integrals
  // Weights of the levels z - 2 to z + 2 in the conservative scheme: its v_s / (B J) d/dz and its
  // damping, over the factor that rises with k_perp; and the first times E / F(v) on those levels.
  std::array<double, 5> z_slope, z_damping, z_slope_of_psi;
  // Weights of the planes mu - 2 to mu + 2; zero beyond the grid.
  std::array<double, 5> u_collisions;  // nu (d2/du2 + (u + 1/u) d/du)
  std::array<double, 5> u_advection;   // v_s u B' / (2 B^2 J) d/du
};

class Coefficients {
 public:
  explicit Coefficients(const Tube& tube);

  const Velocities* velocities() const { return velocities_.data(); }

  const PlaneFactors& of(Index stored_plane) const { return planes_[stored_plane]; }

  // E / F(v), where E is the Maxwellian times e_s / T_s. Also defined on ghost planes.
  double response(Index stored_plane) const { return response_[stored_plane]; }

 private:
  std::vector<Velocities> velocities_;
  std::vector<PlaneFactors> planes_;
  std::vector<double> response_;
};

}  // namespace alfven::gyrokinetic
