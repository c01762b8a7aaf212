// The linear equations of one mode, as src/alfven/models/gyrokinetic/modes/pencil.py sets them up:
//
//   omega h = K y - omega_* U f        h = y - U f        P f = U^T y
//
// The unknowns lie on a chain of "stations" along the field line. Each has up to `slots` velocities
// y, of which the first `cells` exist, and one or two fields f. A resolvent finds y from the right-
// hand side (K - shift) y + (shift - omega_*) U f.
#pragma once

#include <complex>
#include <vector>

#include "core/threads.hpp"

namespace alfven::gyrokinetic {

using Number = std::complex<double>;

inline constexpr int most_fields = 2;

// It owns no table, and a resolvent needs it only while it is built.
struct Equations {
  int slots;
  std::vector<int> cells, fields;  // [station]

  // [station][slot]: the entries of K for the same slot here, on the next station, and on the last.
  const Number *diagonal, *upper, *lower;
  const double* drive;      // [station][slot]: omega_*
  const double* felt;       // [station][field][slot]: U
  const double* screening;  // [station][field]: P

  int stations() const { return static_cast<int>(cells.size()); }
  Index at(int station, int slot) const { return Index{station} * slots + slot; }
  double u(int station, int field, int slot) const {
    return felt[(Index{station} * most_fields + field) * slots + slot];
  }
};

// More entries of K, from slot columns[i] of the station so many places on to slot rows[i]. The
// fields count as further slots.
struct Coupling {
  int offset;
  std::vector<int> rows, columns;
  const Number* values;  // [station][i]
};

// K += i left^T right on each station.
struct LowRank {
  int rank;
  const double *left, *right;  // [station][rank][slot]
};

}  // namespace alfven::gyrokinetic
