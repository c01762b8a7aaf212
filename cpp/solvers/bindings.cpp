// GMRES on an operator written in Python, so that it can be checked apart from any model.

#include <algorithm>
#include <tuple>
#include <vector>

#include "core/python.hpp"
#include "core/simd.hpp"
#include "solvers/gmres.hpp"

namespace alfven {
void bind_block_sweeps(nanobind::module_& m);
void bind_factorisers(nanobind::module_& m);
namespace hierarchical {
void bind(nanobind::module_& m);
}  // namespace hierarchical
namespace sparse {
void bind(nanobind::module_& m);
}  // namespace sparse

namespace {

class PythonSystem final : public LinearSystem {
 public:
  PythonSystem(nb::handle matrix, nb::handle inverse, Index size)
      : matrix_(matrix), inverse_(inverse), size_(size) {}

  void apply(std::span<double> x, std::span<double> product) override { call(matrix_, x, product); }

  void precondition(std::span<double> residual, std::span<double> correction) override {
    call(inverse_, residual, correction);
  }

 private:
  void call(nb::handle function, std::span<double> from, std::span<double> to) const {
    const std::vector<double> argument(from.begin(), from.begin() + size_);
    auto result = nb::cast<std::vector<double>>(function(argument));
    result.resize(size_);
    std::ranges::copy(result, to.begin());
  }

  nb::handle matrix_, inverse_;
  Index size_;
};

auto solve(MPI_Fint handle, nb::handle matrix, nb::handle inverse, const std::vector<double>& b,
           double tolerance, int max_iterations, int restart) {
  const Communicator comm = Communicator::from_handle(handle);
  const Index size = std::ssize(b), padded = (size / lanes + 1) * lanes;
  Array<double> right_side(padded), x(padded);
  std::ranges::copy(b, right_side.data());
  PythonSystem system(matrix, inverse, size);
  Gmres gmres(comm, padded, {tolerance, max_iterations, std::max(restart, 1)});
  const Gmres::Report report = gmres.solve(system, right_side.doubles(), x.doubles());
  return std::tuple(std::vector<double>(x.data(), x.data() + size), report.outcome,
                    report.iterations);
}

}  // namespace

void bind_solvers(nb::module_& m) {
  nb::enum_<Gmres::Outcome>(m, "Outcome")
      .value("converged", Gmres::Outcome::converged)
      .value("at_rounding", Gmres::Outcome::at_rounding)
      .value("not_converged", Gmres::Outcome::not_converged)
      .value("not_finite", Gmres::Outcome::not_finite)
      .value("singular", Gmres::Outcome::singular)
      .value("indefinite", Gmres::Outcome::indefinite)
      .value("indefinite_preconditioner", Gmres::Outcome::indefinite_preconditioner);
  sparse::bind(m);
  bind_block_sweeps(m);
  bind_factorisers(m);
  hierarchical::bind(m);
  m.def("gmres", solve, "comm"_a, "matrix"_a, "inverse"_a, "b"_a, "tolerance"_a, "max_iterations"_a,
        "restart"_a,
        "Returns x, the outcome and the iterations. The operators map lists to lists.");
}

}  // namespace alfven
