// The split scheme: the predictor is S V P over dt / 2, and the corrector S V P V S.
// Ranks own ranges of v for S. For V and P a transpose gives each a few whole planes of z.
#pragma once

#include "models/drift_kinetic/pattern.hpp"
#include "models/drift_kinetic/simulation.hpp"
#include "models/drift_kinetic/terms/acceleration.hpp"
#include "models/drift_kinetic/terms/drift.hpp"

namespace alfven::drift_kinetic {

class Split final : public Scheme {
 public:
  Split(Communicator ranks, Mesh grid, bool overlap);
  bool step(double dt) override;
  void transport(double dt) override;

 private:
  enum Own : int { streaming_phase = first_own_phase, acceleration_phase, drift_phase };

  void run_own_phase(std::string_view phase, double dt) override;
  void predict(double tau);
  void correct(double dt);
  void accelerate(double tau, int z, Pack* const* from, Pack* const* to);
  void drift(int z, Pack* const* planes);

  InPlaceTranspose transpose_;
  Acceleration acceleration_;
  Drift drift_;
  Array<Pack> predicted_;  // one plane of z at a time, since only its density is needed
  std::vector<Pack*> predicted_planes_;
};

}  // namespace alfven::drift_kinetic
