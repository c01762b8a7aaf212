#include <algorithm>
#include <stdexcept>
#include <utility>

#include "core/python.hpp"
#include "models/equilibrium/step/last_surface.hpp"
#include "models/equilibrium/step/nodal_flux.hpp"
#include "models/equilibrium/step/quartic_elements.hpp"
#include "models/equilibrium/terms/sadourny.hpp"

namespace alfven::equilibrium {
namespace {

template <class T>
using Table = nb::ndarray<T, nb::c_contig>;
using Given = Table<const double>;

template <class T>
std::span<T> checked(const Table<T>& table, Index size) {
  if (std::cmp_not_equal(table.size(), size))
    throw std::invalid_argument("an array has the wrong size");
  return {table.data(), table.size()};
}

Grid grid_of(int rings, const Given& r, const Given& z) {
  if (rings < 2) throw std::invalid_argument("a grid has two rings at least");
  return {rings, checked(r, nodes_up_to(rings)), checked(z, nodes_up_to(rings))};
}

std::span<const double> all_of(const Given& table) { return {table.data(), table.size()}; }

// Calls visit(i) for 0 <= i < count, with the threads sharing out blocks.
template <class Visit>
void for_each_point(Index count, const Visit& visit) {
  constexpr Index at_once = 512;
  parallel_for((count + at_once - 1) / at_once, [&](Index task) {
    for (Index i = task * at_once; i < std::min(count, (task + 1) * at_once); ++i) visit(i);
  });
}

// Fills `values`, which is [part, point], with the parts that at(r, z) gives.
template <class At>
void sample(const Given& r, const Given& z, const Table<double>& values, const At& at) {
  constexpr Index parts = std::tuple_size_v<decltype(at(0.0, 0.0))>;
  const auto count = static_cast<Index>(r.size());
  const auto heights = checked(z, count);
  const auto to = checked(values, parts * count);
  for_each_point(count, [&](Index i) {
    const auto one = at(r.data()[i], heights[i]);
    for (Index part = 0; part < parts; ++part) to[part * count + i] = one[part];
  });
}

template <class Flux>
void sample_flux(const Flux& flux, const Given& r, const Given& z, const Table<double>& values) {
  sample(r, z, values, [&](double at_r, double at_z) { return flux.at(at_r, at_z); });
}

void bind_elements(nb::module_& m) {
  using Numbers = Table<const int>;
  nb::class_<QuarticElements>(m, "QuarticElements")
      .def("__init__",
           [](QuarticElements* self, int rings, const Given& r, const Given& z,
              const Numbers& triangles, const Numbers& across) {
             const Index side = rings / QuarticElements::degree, count = 6 * side * side;
             new (self) QuarticElements(grid_of(rings, r, z),
                                        checked(triangles, QuarticElements::nodes * count),
                                        checked(across, 3 * count));
           })
      .def_static("shapes", &QuarticElements::shapes)
      .def("sample", [](const QuarticElements& elements, const Given& on_nodes, const Given& r,
                        const Given& z, const Table<double>& values) {
        const auto nodal = checked(on_nodes, elements.size());
        sample(r, z, values,
               [&](double at_r, double at_z) { return elements.at(nodal, at_r, at_z); });
      });
}

void bind_splines(nb::module_& m) {
  nb::class_<Knots>(m, "Knots").def(nb::init<double, double, int>());
  nb::class_<Landmark>(m, "Landmark")
      .def_ro("r", &Landmark::r)
      .def_ro("z", &Landmark::z)
      .def_ro("psi", &Landmark::psi);
  nb::class_<SplineFlux>(m, "SplineFlux")
      .def("__init__",
           [](SplineFlux* self, const Knots& r, const Knots& z, const Given& coefficients) {
             new (self) SplineFlux(r, z, checked(coefficients, Index{r.splines()} * z.splines()));
           })
      .def("sample", sample_flux<SplineFlux>)
      .def("values",
           [](const SplineFlux& flux, const Given& r, const Given& z, const Table<double>& values) {
             sample(r, z, values,
                    [&](double at_r, double at_z) { return std::array{flux.value(at_r, at_z)}; });
           })
      .def("critical_points",
           [](const SplineFlux& flux) {
             CriticalPoints found = critical_points(flux);
             return std::pair(std::move(found.minima), std::move(found.saddles));
           })
      .def("in_sight", in_sight)
      .def("contact", [](const SplineFlux& flux, const Landmark& axis,
                         const Given& wall) { return contact(flux, axis, all_of(wall)); })
      .def("distances", [](const SplineFlux& flux, const Landmark& axis, const Given& angles,
                           double level, const Table<double>& distances) {
        const auto to = checked(distances, static_cast<Index>(angles.size()));
        for_each_point(std::ssize(to),
                       [&](Index i) { to[i] = distance_to(flux, axis, angles.data()[i], level); });
      });
  m.def("deposit", [](const Knots& along_r, const Knots& along_z, const Given& r, const Given& z,
                      const Given& currents, const Table<double>& load) {
    const auto count = static_cast<Index>(currents.size());
    deposit(along_r, along_z, checked(r, count), checked(z, count), all_of(currents),
            checked(load, Index{along_r.splines()} * along_z.splines()));
  });
}

}  // namespace

void bind(nb::module_& m) {
  m.def("assemble", [](int rings, const Given& r, const Given& z, bool toroidal, bool voronoi,
                       const Table<int>& neighbours, const Table<double>& weights,
                       const Table<double>& areas, const Table<double>& least_triangles) {
    const Index count = nodes_up_to(rings);
    assemble(grid_of(rings, r, z), toroidal, voronoi,
             {checked(neighbours, 6 * count), checked(weights, 6 * count), checked(areas, count),
              checked(least_triangles, count)});
  });
  nb::class_<NodalFlux>(m, "NodalFlux")
      .def("__init__",
           [](NodalFlux* self, int rings, const Given& r, const Given& z, const Given& values,
              double curved_for) {
             new (self)
                 NodalFlux(grid_of(rings, r, z), checked(values, nodes_up_to(rings)), curved_for);
           })
      .def("sample", sample_flux<NodalFlux>);
  bind_elements(m);
  bind_splines(m);
}

}  // namespace alfven::equilibrium
