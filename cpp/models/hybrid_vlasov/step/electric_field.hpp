// J and E on the edges of the mesh, from Ampere's and Ohm's laws, and the cost of finding them.
#pragma once

#include <span>

#include "models/hybrid_vlasov/step/mesh.hpp"

namespace alfven::hybrid_vlasov {

// The largest over this rank's edges, in 1/s; see OnEdge in terms/ohm/sum.hpp.
struct FieldRates {
  double waves, damping;
};

// Fills `Mesh::current` from B1, ghosts included.
void find_current(Mesh& mesh, FieldView magnetic);

// Fills `Mesh::electric` on this rank's edges, from B1, its current and `Mesh::ions`.
FieldRates find_electric(Mesh& mesh, FieldView magnetic);

// The largest FieldRates::waves among uniform plasmas that are cold and at rest. Each is given by
// |B|, its charge density and its mass density.
double fastest_field_wave(const Setup& setup, std::span<const std::array<double, 3>> plasmas);

// Floating-point operations of `find_current` and `find_electric` for one cell.
int field_operations(const Setup& setup);

}  // namespace alfven::hybrid_vlasov
