// Keeps the conservative scheme's damping along z from moving charge where k_perp is small.
//
// The damping acts on f, and so can only lower the entropy. But with the little charge that it
// moves goes a potential, as 1 / k_perp^2, which can feed a wave. So once in a step that charge is
// measured and given back as a multiple of E J0. As k_perp falls, the damping then tends to M^-1 D,
// where g = M f, and lowers the whole free energy.
#pragma once

#include "core/array.hpp"
#include "models/gyrokinetic/step/stencil.hpp"

namespace alfven::gyrokinetic {

template <class V>
class ChargeKeeper {
 public:
  ChargeKeeper(const Tube& tube, const Coefficients& coefficients, const Ranks& ranks);

  // Lists the modes that need it, which flow shear changes. Comes before `measure`.
  void find_modes();

  // Measures the moved charge on these ky rows of a plane, whose ghosts must be current.
  void measure(const State<V>& state, Plane plane, int first_ky, int end_ky);

  // Adds to `h` what makes up for the damping over this time. Collective.
  void give_back(ComplexOf<V>* h, double time);

 private:
  struct Charges {
    Complex moved;  // in unit time
    double of_e_j0;
  };

  // The share of the charge that is given back: 1 at k_perp = 0, to 0 at `keeping_permittivity`.
  double share(int z, Index mode) const {
    return 1 - tube_.screening[z * tube_.modes() + mode].permittivity / tube_.keeping_permittivity;
  }

  const Tube& tube_;
  const Coefficients& coefficients_;
  const Ranks& ranks_;
  double sum_of_f_ = 0;                   // over this rank's v
  Array<Charges> by_plane_;               // [plane][mode]
  Array<Charges> totals_;                 // [z][mode]
  std::vector<std::vector<Index>> kept_;  // [z]: the modes that have a share
};

}  // namespace alfven::gyrokinetic
