// Streaming along the field, df/dt + v D f = 0: the step S of the split scheme.
// Without rotational transform it is a spline in z. With one it is field-aligned: splines in theta
// where the field line crosses six planes of z, and Lagrange's polynomial through those values.
#pragma once

#include "models/drift_kinetic/setup.hpp"

namespace alfven::drift_kinetic {

void stream(const Mesh& mesh, double tau, Distribution& f);

}  // namespace alfven::drift_kinetic
