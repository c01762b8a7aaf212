#include <array>
#include <stdexcept>
#include <utility>

#include "core/python.hpp"
#include "solvers/poisson/solver.hpp"

namespace alfven::poisson {
namespace {

template <class T>
using Table = nb::ndarray<T, nb::ndim<2>, nb::device::cpu>;

// Rows may lie any distance apart, even none.
template <class T>
Strip<T> strip_of(const Table<T>& table, int first_row) {
  if (table.shape(1) > 1 && table.stride(1) != 1) {
    throw std::invalid_argument("a row must be contiguous");
  }
  return {table.data(),
          table.stride(0),
          static_cast<int>(table.shape(1)),
          {first_row, first_row + static_cast<int>(table.shape(0))}};
}

template <class T>
Strip<T> own(const Solver& solver, const Table<T>& table) {
  const Rows rows = solver.multigrid().layout().rows();
  const Strip<T> strip = strip_of(table, rows.first);
  if (strip.rows.last > rows.last) throw std::invalid_argument("an array has too many rows");
  return strip;
}

// `present` covers the whole grid. `unknown` and `fixed`, rows of (x, y, conductor), are this
// rank's.
void construct(Solver* self, MPI_Fint handle, const nb::ndarray<const bool, nb::c_contig>& present,
               std::vector<int> bounds, double aspect, std::array<double, 4> element,
               const Table<const bool>& unknown,
               const nb::ndarray<const int, nb::c_contig>& fixed) {
  Communicator comm = Communicator::borrowed(handle);
  const auto* nodes = reinterpret_cast<const std::uint8_t*>(present.data());
  NodeMask mask{static_cast<int>(present.shape(1)),
                static_cast<int>(present.shape(0)),
                {nodes, nodes + present.size()}};
  const Strip<const bool> unknowns = strip_of(unknown, bounds.at(comm.rank()));
  new (self) Solver(std::move(comm), std::move(mask), std::move(bounds), aspect,
                    {element[0], element[1], element[2], element[3]}, unknowns,
                    {reinterpret_cast<const FixedNode*>(fixed.data()), fixed.shape(0)});
}

}  // namespace

void bind(nb::module_& m) {
  using Given = const Table<const double>&;
  const nb::call_guard<nb::gil_scoped_release> unlocked;
  nb::enum_<Solver::Method>(m, "Method")
      .value("multigrid", Solver::Method::multigrid)
      .value("cg", Solver::Method::cg)
      .value("gmres", Solver::Method::gmres);
  nb::enum_<Solver::Outcome>(m, "Outcome")
      .value("converged", Solver::Outcome::converged)
      .value("zero_right_side", Solver::Outcome::zero_right_side)
      .value("not_converged", Solver::Outcome::not_converged)
      .value("at_rounding", Solver::Outcome::at_rounding)
      .value("indefinite", Solver::Outcome::indefinite)
      .value("not_finite", Solver::Outcome::not_finite);
  nb::class_<Solver::Report>(m, "Report")
      .def_ro("outcome", &Solver::Report::outcome)
      .def_ro("iterations", &Solver::Report::iterations)
      .def_ro("residual", &Solver::Report::residual)
      .def_ro("norm_of_b", &Solver::Report::norm_of_b);
  nb::class_<Solver>(m, "Solver")
      .def("__init__", construct)
      .def(
          "update",
          [](Solver& self, Given coefficient, const Table<const bool>& hole) {
            return self.update(own(self, coefficient), own(self, hole));
          },
          unlocked)
      .def("set_potential", [](Solver& self, Given from) { self.set_potential(own(self, from)); })
      .def("get_potential",
           [](const Solver& self, const Table<double>& to) { self.get_potential(own(self, to)); })
      .def(
          "solve",
          [](Solver& self, Given source, const std::vector<double>& potentials, bool warm,
             Solver::Method method, double tolerance, int max_iterations) {
            return self.solve(own(self, source), potentials, warm,
                              {method, tolerance, max_iterations});
          },
          unlocked)
      .def("charges", &Solver::charges)
      .def_prop_ro("levels", [](const Solver& self) { return self.multigrid().levels(); })
      .def_prop_ro("gathering_level",
                   [](const Solver& self) { return self.multigrid().gathering_level(); });
}

}  // namespace alfven::poisson
