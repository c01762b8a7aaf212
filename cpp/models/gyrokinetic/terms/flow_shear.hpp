// A background E x B flow, shearing_rate times x along y, turns each mode:
//
//   kx(t) = kx(0) - shearing_rate ky t
//
// A row of ky has one offset from the kx grid, which every term sees. When that passes half a
// spacing, the row's data move by one place, and what leaves the grid is lost (McMillan, Ball and
// Brunner, Plasma Phys. Control. Fusion 61, 055006, 2019).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <span>

#include "models/gyrokinetic/setup.hpp"

namespace alfven::gyrokinetic {

// During a step, kx keeps the value that it has in the step's middle.
struct ShearClock {
  double time = 0, middle = 0;
};

// By how many places in kx a row has moved at the tube's `shear_time`, and by what offset more.
struct Turn {
  long moves;
  double offset;
};

inline Turn turn_of(const Tube& tube, double ky) {
  if (tube.shear_time == 0) return {};
  const double spacing = tube.kx_values[1] - tube.kx_values[0];
  const double change = -tube.shearing_rate * ky * tube.shear_time;
  const long moves = std::lround(change / spacing);
  return {moves, change - spacing * static_cast<double>(moves)};
}

// Sets the offsets and the count of moves for this time.
inline void turn_wavenumbers(Tube& tube, double time) {
  tube.shear_time = time;
  for (int j = 0; j < tube.ky.count; ++j) {
    const Turn turn = turn_of(tube, tube.ky_values[j]);
    tube.kx_moves[j] = turn.moves;
    tube.kx_offsets[j] = turn.offset;
  }
}

// Moves values towards the end of the row, or for `places` < 0 its start. Zeros come in.
template <class T>
void move_along(std::span<T> row, Index places) {
  const Index count = std::min(std::abs(places), std::ssize(row));
  if (places > 0) {
    std::shift_right(row.begin(), row.end(), count);
    std::fill_n(row.begin(), count, T{});
  } else {
    std::fill(std::shift_left(row.begin(), row.end(), count), row.end(), T{});
  }
}

}  // namespace alfven::gyrokinetic
