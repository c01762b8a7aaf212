// dB1/dt = -curl E by the midpoint rule, in as many subcycles as the waves need. B1 changes by the
// circulation of E round its face, so its divergence never changes.
#pragma once

#include "models/hybrid_vlasov/step/electric_field.hpp"
#include "parallel/task_graph.hpp"

namespace alfven::hybrid_vlasov {

inline constexpr long most_field_subcycles = 1'000'000;

// Methods are collective over the mesh's ranks.
class FieldSolver {
 public:
  FieldSolver(const Setup& setup, Communicator ranks, Subdomain box, TaskGraph& tasks);

  // Gives the cells that store no f the values of those that stand in for them.
  void complete(FieldView field, int components, Halo& ghosts);

  // The methods below take `Mesh::moments` as they have come from the ions, after this.
  void take_moments() { complete(mesh.moments, 2 * sources, moment_ghosts_); }

  // Sets the boundaries' B1 for a time, and the ghosts.
  void apply_boundaries(FieldView magnetic, double time);

  // Advances B1 from `time`, with the moments linear in between. Returns the subcycles, or 0 if
  // there would be no end of them.
  long advance(double time, double dt);

  // Finds E and the forces on the ions from the later moments. Returns the rate of the waves.
  double settle();

  // For the output, after `settle`: E on centres, and then div B1.
  void observe(FieldView field);

  Mesh mesh;

 private:
  FieldRates evaluate(FieldView magnetic, double share);
  void faraday(double tau, FieldView to, double time);
  void finish_subcycle(double tau);
  void find_forces();
  void fill(Halo& ghosts, FieldView field);

  TaskGraph& tasks_;
  Field midpoint_, enthalpy_;
  Halo moment_ghosts_;
};

}  // namespace alfven::hybrid_vlasov
