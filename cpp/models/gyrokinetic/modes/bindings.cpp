#include "core/lapack.hpp"
#include "core/python.hpp"
#include "models/gyrokinetic/modes/block_resolvent.hpp"
#include "models/gyrokinetic/modes/orbit_resolvent.hpp"

namespace alfven::gyrokinetic {
namespace {

template <class T, int Axes>
using Table = nb::ndarray<T, nb::ndim<Axes>, nb::c_contig, nb::device::cpu>;
using Numbers = Table<const Number, 2>;
using GivenCoupling = std::tuple<int, std::vector<int>, std::vector<int>, Numbers>;

void require(bool holds) {
  if (!holds) throw std::invalid_argument("the tables of a mode's equations do not fit together");
}

// The equations, with the arrays that they point into.
struct HeldEquations : Equations {
  Numbers held_diagonal, held_upper, held_lower;
  Table<const double, 2> held_drive, held_screening;
  Table<const double, 3> held_felt;
};

void construct(HeldEquations* self, std::vector<int> cells, std::vector<int> fields,
               const Numbers& diagonal, const Numbers& upper, const Numbers& lower,
               const Table<const double, 2>& drive, const Table<const double, 3>& felt,
               const Table<const double, 2>& screening) {
  const std::size_t size = diagonal.size(), stations = diagonal.shape(0);
  const int slots = static_cast<int>(diagonal.shape(1));
  require(upper.size() == size && lower.size() == size && drive.size() == size &&
          felt.size() == most_fields * size && screening.size() == most_fields * stations &&
          cells.size() == stations && fields.size() == stations && stations > 0);
  require(std::ranges::max(cells) <= slots && std::ranges::max(fields) <= most_fields);
  new (self)
      HeldEquations{{slots, std::move(cells), std::move(fields), diagonal.data(), upper.data(),
                     lower.data(), drive.data(), felt.data(), screening.data()},
                    diagonal,
                    upper,
                    lower,
                    drive,
                    screening,
                    felt};
}

// A resolvent that knows the size of its vectors.
template <class Resolvent>
struct Sized : Resolvent {
  template <class... More>
  explicit Sized(const Equations& equations, const More&... more)
      : Resolvent(equations, more...), size(equations.at(equations.stations(), 0)) {}

  Index size;
};

template <class Resolvent>
nb::class_<Sized<Resolvent>> bind_resolvent(nb::module_& m, const char* name) {
  return nb::class_<Sized<Resolvent>>(m, name).def(
      "solve",
      [](Sized<Resolvent>& self, const Table<const Number, 1>& h, const Table<Number, 1>& y) {
        require(std::cmp_equal(h.size(), self.size) && h.size() == y.size());
        const nb::gil_scoped_release unlocked;
        self.solve(h.data(), y.data());
      },
      "h"_a, "y"_a.noconvert());
}

}  // namespace

void bind_resolvents(nb::module_& m) {
  nb::class_<HeldEquations>(m, "Equations")
      .def("__init__", construct, "cells"_a, "fields"_a, "diagonal"_a, "upper"_a, "lower"_a,
           "drive"_a, "felt"_a, "screening"_a);
  bind_resolvent<OrbitResolvent>(m, "OrbitResolvent")
      .def(
          "__init__",
          [](Sized<OrbitResolvent>* self, const HeldEquations& equations, Number shift) {
            lapack::load();
            const nb::gil_scoped_release unlocked;
            new (self) Sized<OrbitResolvent>(equations, shift);
          },
          "equations"_a, "shift"_a);
  bind_resolvent<BlockResolvent>(m, "BlockResolvent")
      .def(
          "__init__",
          [](Sized<BlockResolvent>* self, const HeldEquations& equations,
             const std::vector<GivenCoupling>& given, const Table<const double, 3>& left,
             const Table<const double, 3>& right, bool closed, Number shift) {
            const auto stations = static_cast<std::size_t>(equations.stations());
            const int rank = static_cast<int>(left.shape(1));
            require(left.size() == stations * rank * equations.slots &&
                    left.size() == right.size());
            std::vector<Coupling> couplings;
            for (const auto& [offset, rows, columns, values] : given) {
              require(rows.size() == columns.size() && values.size() == stations * rows.size());
              couplings.push_back({offset, rows, columns, values.data()});
            }
            lapack::load();
            const nb::gil_scoped_release unlocked;
            new (self) Sized<BlockResolvent>(
                equations, couplings, LowRank{rank, left.data(), right.data()}, closed, shift);
          },
          "equations"_a, "couplings"_a, "left"_a, "right"_a, "closed"_a, "shift"_a);
}

}  // namespace alfven::gyrokinetic
