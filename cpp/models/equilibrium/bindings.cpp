#include <algorithm>
#include <stdexcept>
#include <utility>

#include "core/python.hpp"
#include "models/equilibrium/step/nodal_flux.hpp"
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

void sample(const NodalFlux& flux, const Given& r, const Given& z, const Table<double>& values) {
  constexpr Index at_once = 512;
  const auto count = static_cast<Index>(r.size());
  const auto heights = checked(z, count);
  const auto to = checked(values, 3 * count);
  parallel_for((count + at_once - 1) / at_once, [&](Index task) {
    for (Index i = task * at_once; i < std::min(count, (task + 1) * at_once); ++i) {
      const NodalFlux::Sample one = flux.at(r.data()[i], heights[i]);
      for (int part = 0; part < 3; ++part) to[part * count + i] = one[part];
    }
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
      .def("sample", sample);
}

}  // namespace alfven::equilibrium
