// The resolvent when nothing but the fields couples one orbit to another. Each orbit's equations
// are then a tridiagonal matrix T along the line. Eliminating them leaves a dense matrix on the
// fields:
//
//   (P + U^T T^-1 R) f = U^T T^-1 h        R = (shift - omega_*) U
#pragma once

#include "models/gyrokinetic/modes/equations.hpp"

namespace alfven::gyrokinetic {

class OrbitResolvent : public Resolvent {
 public:
  explicit OrbitResolvent(const Equations& equations);

  void factorise(Number shift) override;
  void solve(Packed& values) override;

 private:
  Square matrix() { return {matrix_.data(), first_field_.back()}; }
  ComplexPack source(int field, Index k) const;
  template <int Columns>
  void add_columns(int station, const ComplexPack* response, const Packed& onwards);
  void sweep(Packed& values) const;

  Complex shift_{};
  std::vector<int> first_field_;  // [station], and the end
  std::vector<int> shared_;       // [station]: the packs that the next one has too
  // T = L D U, with U's entry above the diagonal as -backwards.
  Packed inverse_pivot_, backwards_;
  Packed matrix_, moments_, fields_, work_;
};

}  // namespace alfven::gyrokinetic
