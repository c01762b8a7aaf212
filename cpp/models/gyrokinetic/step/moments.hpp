// The charge, current and pressure that the fields need, from sums over each row of h.
#pragma once

#include <span>

#include "core/array.hpp"
#include "models/gyrokinetic/step/coefficients.hpp"

namespace alfven::gyrokinetic {

// The real and imaginary parts of the sums of h and of v h over one row.
template <class V>
using RowSums = std::array<ScalarOf<V>, 4>;

// Takes those of one plane, row by row as h is written.
template <class V>
class RowAdder {
 public:
  explicit RowAdder(RowSums<V>* sums) : sums_(sums) {}

  ALFVEN_INLINE void add(const Velocities<V>& at, const ComplexOf<V>& h) {
    density_ += h;
    flow_ += at.v * h;
  }

  ALFVEN_INLINE void end_row(Index mode) {
    sums_[mode] = four_sums(density_.re, density_.im, flow_.re, flow_.im);
    density_ = flow_ = ComplexOf<V>{};
  }

 private:
  ComplexOf<V> density_{}, flow_{};
  RowSums<V>* sums_;
};

template <class V>
class Moments {
 public:
  Moments(const Tube& tube, bool needed)
      : tube_(tube), sums_(needed ? tube.stored_planes() * tube.modes() : 0) {}

  RowAdder<V> adder(Plane plane) {
    return RowAdder<V>(&sums_[tube_.stored(plane) * tube_.modes()]);
  }

  // Puts this rank's charge, current and pressure in the places of phi, A and B. The planes are
  // added in a fixed order and in double precision.
  void add_up(std::span<Potentials> fields, std::span<Complex> b) const {
    const Index modes = tube_.modes();
    parallel_for(tube_.z.count, [&](Index z) {
      add_up(static_cast<int>(z), &fields[z * modes], b.empty() ? nullptr : &b[z * modes]);
    });
  }

 private:
  void add_up(int z, Potentials* __restrict total, Complex* __restrict pressure) const {
    const Index modes = tube_.modes();
    std::fill_n(total, modes, Potentials{});
    if (pressure != nullptr) std::fill_n(pressure, modes, Complex{});
    for (int s = 0; s < tube_.species_count(); ++s) {
      const Species& species = tube_.species[s];
      for (int mu = tube_.first_advanced_mu(); mu < tube_.mu.count; ++mu) {
        const Index first = tube_.stored({s, z, mu}) * modes;
        const double charge = species.charge * tube_.weight({s, z, mu});
        const double current = charge * species.thermal_speed, *j0 = &tube_.j0[first];
        const RowSums<V>* sums = &sums_[first];
        for (Index mode = 0; mode < modes; ++mode) {
          total[mode].phi += (charge * j0[mode]) * Complex{sums[mode][0], sums[mode][1]};
          total[mode].a += (current * j0[mode]) * Complex{sums[mode][2], sums[mode][3]};
        }
        for (Index mode = 0; mode < modes && pressure != nullptr; ++mode) {
          pressure[mode] +=
              (charge * tube_.w[first + mode]) * Complex{sums[mode][0], sums[mode][1]};
        }
      }
    }
  }

  const Tube& tube_;
  Array<RowSums<V>> sums_;  // [plane][mode]
};

}  // namespace alfven::gyrokinetic
