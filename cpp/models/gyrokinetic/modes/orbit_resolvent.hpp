// The resolvent when nothing but the fields couples one orbit to another. Each orbit's equations
// are then a tridiagonal matrix T along the line. Eliminating them leaves a dense matrix on the
// fields:
//
//   (P + U^T T^-1 R) f = U^T T^-1 h        R = (shift - omega_*) U
#pragma once

#include "core/array.hpp"
#include "core/complex.hpp"
#include "models/gyrokinetic/modes/equations.hpp"

namespace alfven::gyrokinetic {

class OrbitResolvent {
 public:
  // Throws if the shift is an eigenvalue.
  OrbitResolvent(const Equations& equations, Number shift);

  // Both are [station][slot].
  void solve(const Number* h, Number* y);

 private:
  Index at(int station, int pack) const { return Index{station} * packs_ + pack; }
  int fields(int station) const { return first_field_[station + 1] - first_field_[station]; }
  void eliminate_orbits(const Equations& equations, const Array<ComplexPack>& diagonal,
                        const Array<ComplexPack>& upper);
  template <int Columns>
  void add_columns(int station, const ComplexPack* response, const Array<ComplexPack>& onwards);
  void sweep(Array<ComplexPack>& values) const;

  int stations_, slots_, packs_;
  std::vector<int> own_packs_, first_field_;  // [station]
  // [station][pack]: T = L D U, with U's entry above the diagonal as -backwards.
  Array<ComplexPack> lower_, inverse_pivot_, backwards_;
  Array<Pack> felt_;            // [field of the line][pack]
  Array<ComplexPack> sources_;  // R, likewise
  std::vector<Number> matrix_, fields_;
  std::vector<int> pivots_;
  Array<ComplexPack> free_, driven_;  // T^-1 h and T^-1 R f
};

}  // namespace alfven::gyrokinetic
