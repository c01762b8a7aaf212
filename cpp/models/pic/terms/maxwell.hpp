// Maxwell's equations with the particles' exact linear response. With tau = theta dt, the field at
// that time into the step solves E = E^n + tau F(E), where
//   F(E) = curl (B^n - tau curl E) - 4 pi S (J + M S E) - the current on open faces.
#pragma once

#include "models/pic/step/mesh.hpp"
#include "models/pic/step/preconditioner.hpp"
#include "models/pic/terms/smoother.hpp"
#include "solvers/gmres.hpp"

namespace alfven::pic {

class Maxwell final : LinearSystem {
 public:
  explicit Maxwell(Mesh& mesh);

  // Finds E^theta from the deposited moments, and from it the field that acts on the particles.
  Gmres::Report solve(bool smooth);

  // Advances E and B. Returns this rank's part of the step's ledger, over the cell volume.
  Ledger advance();

  // The B that the particles turn about in the next step, on the nodes.
  void update_acting_magnetic(bool smooth);

 private:
  // The unknown is E^theta - E^n, and the operator is 1 - tau F without its sources.
  void apply(std::span<double> x, std::span<double> product) override;
  void precondition(std::span<double> residual, std::span<double> correction) override;

  void evaluate(FieldView electric, bool sources, FieldView result);
  void respond(FieldView electric, FieldView implicit, FieldView weights, FieldView current);
  void faraday(FieldView electric, bool sources);
  void smoothed_copy(FieldView from, FieldView to);
  void add(FieldView term, FieldView sum) const;
  void account_for_drives(Ledger& ledger);

  Mesh& mesh_;
  const Subdomain& subdomain_;
  Field right_side_, change_, centred_, current_, unsmoothed_;
  Field centred_magnetic_;
  Smoother smoother_;
  Preconditioner preconditioner_;
  Gmres gmres_;
  bool smooth_ = false;
};

}  // namespace alfven::pic
