// The factors of the linear terms, tabulated once. The Maxwellian is the product of
// F(v) = exp(-v^2/2) and a factor that is constant on a plane.
#pragma once

#include <array>
#include <vector>

#include "models/gyrokinetic/tube.hpp"

namespace alfven::gyrokinetic {

// Functions of v, on one vector of the row.
struct Velocities {
  Pack v, v_squared;
  Pack f, v_f;  // F and v F; zero beyond v_max
  Pack dv_f;    // the grid's difference of F
  Pack owned;   // 1, or 0 on the lanes that only fill up the last vector
};

struct PlaneFactors {
  double t_over_e;
  double mu_b;
  double drive, drive_v_squared;  // omega_* / ky = drive + drive_v_squared v^2
  double streaming;               // v_s / (B J dz)
  double mirror;                  // v_s mu B' / (B J dv)
  double gyro_diffusion;          // b / k_perp^2, or 0 if collisions leave it out
  double volume;                  // n_s times the weight in velocity integrals
  // Weights of the planes mu - 2 to mu + 2; zero beyond the grid.
  std::array<double, 5> u_collisions;  // g_uu + (u + 1/u) g_u
  std::array<double, 5> u_advection;   // v_s u B' / (2 B^2 J) d/du
};

class Coefficients {
 public:
  explicit Coefficients(const Tube& tube);

  // Also defined one vector beyond each end of the row.
  const Velocities* velocities() const { return velocities_.data() + 1; }

  const PlaneFactors& of(Index stored_plane) const { return planes_[stored_plane]; }

  // E / F(v), where E is the Maxwellian times e_s / T_s. Also defined on ghost planes.
  double response(Index stored_plane) const { return response_[stored_plane]; }

 private:
  std::vector<Velocities> velocities_;
  std::vector<PlaneFactors> planes_;
  std::vector<double> response_;
};

}  // namespace alfven::gyrokinetic
