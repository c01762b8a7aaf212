#include "core/python.hpp"
#include "models/gyrokinetic/modes/arnoldi.hpp"
#include "models/gyrokinetic/modes/block_resolvent.hpp"
#include "models/gyrokinetic/modes/orbit_resolvent.hpp"

namespace alfven::gyrokinetic {
namespace {

template <class T, int Axes>
using Table = nb::ndarray<T, nb::ndim<Axes>, nb::c_contig, nb::device::cpu>;
using Numbers = Table<const Number, 2>;
using Coefficients = Table<const Number, 1>;
using GivenCoupling = std::tuple<int, std::vector<int>, std::vector<int>, Numbers>;
using Unlocked = nb::call_guard<nb::gil_scoped_release>;

void require(bool holds) {
  if (!holds) throw std::invalid_argument("the tables of a mode's equations do not fit together");
}

// Whether a table has so many entries for each station.
template <class Array>
bool fits(const Array& table, const Equations& equations, Index each) {
  return std::cmp_equal(table.size(), each * equations.stations());
}

void construct(Equations* self, std::vector<int> cells, std::vector<int> fields,
               const Numbers& diagonal, const Numbers& upper, const Numbers& lower,
               const Table<const double, 2>& drive, const Table<const double, 3>& felt,
               const Table<const double, 2>& screening) {
  const std::size_t size = diagonal.size(), stations = diagonal.shape(0);
  const int slots = static_cast<int>(diagonal.shape(1));
  require(upper.size() == size && lower.size() == size && drive.size() == size &&
          felt.size() == most_fields * size && screening.size() == most_fields * stations &&
          cells.size() == stations && fields.size() == stations && stations > 0);
  require(std::ranges::max(cells) <= slots && std::ranges::max(fields) <= most_fields);
  const nb::gil_scoped_release unlocked;
  new (self) Equations({slots, std::move(cells), std::move(fields), diagonal.data(), upper.data(),
                        lower.data(), drive.data(), felt.data(), screening.data()});
}

void construct_blocks(BlockResolvent* self, const Equations& equations,
                      const std::vector<GivenCoupling>& given, const std::vector<double>& signs,
                      const Table<const double, 3>& weights, bool closed) {
  require(fits(weights, equations, std::ssize(signs) * equations.slots));
  std::vector<Coupling> couplings;
  for (const auto& [offset, rows, columns, values] : given) {
    require(rows.size() == columns.size() && fits(values, equations, std::ssize(rows)));
    couplings.push_back({offset, rows, columns, values.data()});
  }
  const nb::gil_scoped_release unlocked;
  new (self) BlockResolvent(equations, couplings, {signs, weights.data()}, closed);
}

std::span<const Number> on_basis(const Arnoldi& arnoldi, const Coefficients& coefficients) {
  require(std::cmp_less_equal(coefficients.size(), arnoldi.size()));
  return {coefficients.data(), coefficients.size()};
}

void bind_arnoldi(nb::module_& m) {
  nb::class_<Arnoldi>(m, "Arnoldi")
      .def(nb::init<Resolvent&>(), "resolvent"_a, nb::keep_alive<1, 2>())
      .def(
          "start",
          [](Arnoldi& self, const Numbers& fields, Number omega) {
            require(fits(fields, self.equations(), most_fields));
            self.start(fields.data(), omega);
          },
          "fields"_a, "omega"_a, Unlocked())
      .def(
          "restart", [](Arnoldi& self, const Coefficients& c) { self.restart(on_basis(self, c)); },
          "coefficients"_a, Unlocked())
      .def(
          "extend",
          [](Arnoldi& self) {
            require(self.size() > 0);
            return self.extend();
          },
          Unlocked())
      .def(
          "distribution",
          [](Arnoldi& self, const Coefficients& c, const Table<Number, 1>& y) {
            require(fits(y, self.equations(), self.equations().slots));
            self.distribution(on_basis(self, c), y.data());
          },
          "coefficients"_a, "y"_a.noconvert(), Unlocked())
      .def(
          "fields",
          [](const Arnoldi& self, const Coefficients& c, const Table<Number, 2>& f) {
            require(fits(f, self.equations(), most_fields));
            self.fields(on_basis(self, c), f.data());
          },
          "coefficients"_a, "f"_a.noconvert());
}

}  // namespace

void bind_resolvents(nb::module_& m) {
  nb::class_<Equations>(m, "Equations")
      .def("__init__", construct, "cells"_a, "fields"_a, "diagonal"_a, "upper"_a, "lower"_a,
           "drive"_a, "felt"_a, "screening"_a);
  nb::class_<Resolvent>(m, "Resolvent")
      .def("factorise", &Resolvent::factorise, "shift"_a, Unlocked())
      .def(
          "solve",
          [](Resolvent& self, const Table<Number, 1>& values) {
            require(fits(values, self.equations(), self.equations().slots));
            Packed own = self.equations().packed(values.data());
            self.solve(own);
            self.equations().unpack(own, values.data());
          },
          "values"_a.noconvert(), Unlocked());
  nb::class_<OrbitResolvent, Resolvent>(m, "OrbitResolvent")
      .def(nb::init<const Equations&>(), "equations"_a, nb::keep_alive<1, 2>());
  nb::class_<BlockResolvent, Resolvent>(m, "BlockResolvent")
      .def("__init__", construct_blocks, "equations"_a, "couplings"_a, "signs"_a, "weights"_a,
           "closed"_a, nb::keep_alive<1, 2>());
  bind_arnoldi(m);
}

}  // namespace alfven::gyrokinetic
