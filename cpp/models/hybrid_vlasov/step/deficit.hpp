// What f lacks of its exact momentum and pressure. The remaps diffuse f, and the field solver
// dissipates B. Both are known cell by cell, so the next acceleration makes them good with a slight
// shift, and a stretch about the mean, that are folded into its map at no cost. The diffusion
// is much the same from step to step, so a contraction meets most of it in advance.
#pragma once

#include "models/hybrid_vlasov/terms/matrix.hpp"

namespace alfven::hybrid_vlasov {

// v' = mean + shift + stretch (v - mean).
struct Correction {
  Vector shift{};
  Matrix stretch = Matrix::identity();
  bool complete = true;  // it leaves nothing for later steps
};

// The rates at which the remaps widen f along and across B, in 1/s.
struct Spreading {
  double along = 0, across = 0;

  // What undoes it for the time of one remap. `axis` is the direction of B.
  Matrix contraction(const Vector& axis, double time) const;
};

struct Deficit {
  Vector flux{};  // density times velocity
  std::array<double, 6> pressure{};
  Spreading spreading;

  // Of `actual`, which has lost this density of ions at up to `fastest` from its mean. What those
  // may have taken along is no deficit: restoring it would drive more ions the same way.
  void measure(const Population& population, const Moments& exact, const Moments& actual,
               double lost, double fastest);

  // After `measure`, if the correction was complete: what is left is the spreading's error.
  void learn_spreading(const Population& population, const Moments& actual, const Vector& axis,
                       double time);

  // Of the motion across B, which is where the currents of a shock's ramp leave it.
  void add_heat(double energy, const Vector& magnetic);

  // Drops what is out of all proportion to f, as in a near vacuum or an unresolved beam, and
  // returns the map that makes good as much of the rest as one step should.
  Correction settle(const Population& population, const Moments& moments);
};

}  // namespace alfven::hybrid_vlasov
