// The linear equations of one mode, as src/alfven/models/gyrokinetic/modes/pencil.py sets them up:
//
//   omega h = K y - omega_* U f        h = y - U f        P f = U^T y
//
// The unknowns lie on a chain of "stations" along the field line. Each has up to `slots` velocities
// y, of which the first `cells` exist, and one or two fields f.
#pragma once

#include <array>
#include <vector>

#include "models/gyrokinetic/modes/square.hpp"

namespace alfven::gyrokinetic {

inline constexpr int most_fields = 2;

// The velocities that exist, station after station. Each station begins a pack.
using Packed = std::vector<ComplexPack>;

// As Python holds them.
struct Tables {
  int slots;
  std::vector<int> cells, fields;  // [station]

  // [station][slot]: the entries of K for the same slot here, on the next station, and on the last.
  const Number *diagonal, *upper, *lower;
  const double* drive;      // [station][slot]: omega_*
  const double* felt;       // [station][field][slot]: U
  const double* screening;  // [station][field]: P
};

struct Equations {
  explicit Equations(const Tables& tables);

  int stations() const { return static_cast<int>(cells.size()); }
  int packs(int station) const { return packs_for(cells[station]); }
  Index size() const { return first_pack.back(); }

  // From and to [station][slot].
  Packed packed(const Number* table) const;
  void unpack(const Packed& values, Number* table) const;

  // U^T y and y += U f, for one field of a station.
  Complex moment(int station, int field, const ComplexPack* y) const;
  void add_felt(int station, int field, Complex f, ComplexPack* y) const;

  int slots;
  std::vector<int> cells, fields;
  std::vector<Index> first_pack;  // [station], and the end
  Packed diagonal, upper, lower;
  std::vector<Pack> drive;
  std::array<std::vector<Pack>, most_fields> felt;
  std::vector<std::array<double, most_fields>> screening;
};

// Finds y from the right-hand side (K - shift) y + (shift - omega_*) U f.
class Resolvent {
 public:
  explicit Resolvent(const Equations& equations) : equations_(equations) {}
  Resolvent(const Resolvent&) = delete;
  Resolvent& operator=(const Resolvent&) = delete;
  virtual ~Resolvent() = default;

  // Throws if the shift is an eigenvalue of the line, or of a part of it.
  virtual void factorise(Number shift) = 0;
  virtual void solve(Packed& values) = 0;
  const Equations& equations() const { return equations_; }

 protected:
  const Equations& equations_;
};

}  // namespace alfven::gyrokinetic
