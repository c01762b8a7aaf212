// The particles' step, with the same alpha and positions as in the deposit:
//   v <- 2 alpha (v + beta E) - v,   x <- x + v dt + the nudge that mends Gauss's law.
#pragma once

#include "models/pic/step/faces.hpp"

namespace alfven::pic {

// Particles that stay in the tile end up in their new cells; the others are dispatched.
void push(const Mesh& mesh, Particles& particles, const Faces& faces, Tile& tile);

}  // namespace alfven::pic
