// The unsplit scheme: the new f at a node is the 4-D spline of the old at the node's foot.
#pragma once

#include "models/drift_kinetic/simulation.hpp"
#include "models/drift_kinetic/step/spline_4d.hpp"
#include "models/drift_kinetic/terms/characteristics.hpp"

namespace alfven::drift_kinetic {

class Unsplit final : public Scheme {
 public:
  Unsplit(Communicator ranks, Mesh grid);
  bool step(double dt) override;
  void transport(double dt) override;

  // The spline of f at places that are given as [r, theta, z, v][place], in cells. Collective.
  void interpolate(const double* places, std::span<double> out);

 private:
  enum Own : int { spline_phase = first_own_phase, interpolation_phase };

  void run_own_phase(std::string_view phase, double dt) override;
  void advect(double tau);
  void advect_lines(double tau, int z, int first, int count);

  Spline4d spline_;
  Characteristics characteristics_;
};

}  // namespace alfven::drift_kinetic
