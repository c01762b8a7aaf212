// The iterations round the multigrid cycle, in double precision. All methods are collective.
#pragma once

#include <span>
#include <vector>

#include "solvers/gmres.hpp"
#include "solvers/poisson/multigrid.hpp"
#include "solvers/poisson/system.hpp"

namespace alfven::poisson {

class Solver final : private LinearSystem {
 public:
  enum class Method { multigrid, cg, gmres };
  enum class Outcome {
    converged,
    zero_right_side,
    not_converged,
    at_rounding,
    indefinite,
    not_finite
  };

  struct Options {
    Method method;
    double tolerance;  // on |b - A x| / |b|
    int max_iterations;
  };

  struct Report {
    Outcome outcome;
    int iterations;
    double residual, norm_of_b;
  };

  Solver(Communicator comm, NodeMask mask, std::vector<int> bounds, double aspect, Element element,
         Strip<const bool> unknown, std::span<const FixedNode> fixed);

  // Returns false if the coefficient is refused; see System.
  bool update(Strip<const double> coefficient, Strip<const bool> hole);

  // The potential is the start of a warm solve, and the result of any.
  void set_potential(Strip<const double> values) { system_.read(values, vectors_[potential]); }
  void get_potential(Strip<double> values) const { system_.write(vectors_[potential], values); }

  Report solve(Strip<const double> source, std::span<const double> potentials, bool warm,
               Options options);

  // A phi - b of the last solve, summed over each conductor.
  std::vector<double> charges(int conductors) const;

  const Multigrid& multigrid() const { return multigrid_; }

 private:
  enum Vector { lumped_source, potential, residual, direction, count };

  // Of the iterations between two evaluations of the true residual.
  struct Progress {
    int iterations;
    bool broke_down;
  };

  template <class Body>
  void for_each_vector(const Body& body);

  void reset(Vector vector, std::span<const double> potentials);
  double find_residual(Vector from);
  double rounding_error();
  void set_cycle_input(const double* values, double scale);
  double turn_direction(double last_step, double gain, double beta);
  double step_residual(double step, double scale);
  void step_potential(const double* along, double step);
  Progress advance(Options options, int done, double norm, double goal);
  Progress iterate(bool conjugate, double norm, double goal, int most);
  Progress iterate_gmres(double norm, double goal, int most);

  void apply(std::span<double> x, std::span<double> product) override;
  void precondition(std::span<double> given, std::span<double> correction) override;

  Communicator comm_;
  Multigrid multigrid_;
  const Layout& layout_;
  System system_;
  Fields<double> vectors_;
  RowSums sums_;
  Multigrid::Shape shape_ = Multigrid::Shape::v;
};

}  // namespace alfven::poisson
