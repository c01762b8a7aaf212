// Quasi-neutrality with adiabatic electrons, and the derivatives of the potential:
//   -(phi_rr + (1/r + n0'/n0) phi_r + phi_thetatheta / r^2) + (phi - chi <phi>) / Te = dn / n0.
// Fourier series in theta and z, second-order differences in r. Every rank solves all of it.
#pragma once

#include "core/fft.hpp"
#include "models/drift_kinetic/setup.hpp"

namespace alfven::drift_kinetic {

class Field {
 public:
  // With `aligned`, the parallel derivative takes each harmonic to be that one of its aliases in z
  // which varies least along the field, as field-aligned interpolation does.
  Field(const Mesh& mesh, bool aligned);

  // Solves for the potential from `density`. Returns whether it is finite.
  bool solve();

  Volume density;  // of f - f_eq
  Volume phi, phi_r, phi_theta, phi_parallel;

 private:
  // One radial system, factorised: y_j = scale_j b_j - lower_j y_(j-1), x_j = y_j - upper_j
  // x_(j+1).
  struct Row {
    double scale, lower, upper;
  };
  using System = std::vector<Row>;

  System radial_system(int m, bool shielded) const;
  void solve_harmonic(int m);
  void synthesise(int z);
  ComplexPack* spectrum(int part, int m, int z) {
    return spectra_.data() + ((Index{part} * harmonics_ + m) * mesh_.nz + z) * mesh_.line();
  }

  const Mesh& mesh_;
  bool aligned_;
  int harmonics_;  // m from 0 to ntheta / 2
  Fft along_theta_, along_z_;
  std::vector<System> systems_;  // by m
  System zonal_, slope_;
  Array<Pack> b_z_;
  Array<ComplexPack> spectra_;  // [phi, phi_r, D phi][m][z][r]
};

}  // namespace alfven::drift_kinetic
