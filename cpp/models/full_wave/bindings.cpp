#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include "core/python.hpp"
#include "models/full_wave/simulation.hpp"
#include "models/full_wave/step/costs.hpp"

namespace alfven::full_wave {
namespace {

namespace nb = nanobind;

template <class T, int Axes>
using Table = nb::ndarray<T, nb::ndim<Axes>, nb::c_contig>;
using TapTable = nb::ndarray<const int, nb::shape<-1, 5>, nb::c_contig>;

std::span<const Tap> taps_of(const TapTable& table) {
  return {reinterpret_cast<const Tap*>(table.data()), table.shape(0)};
}

std::vector<double> weights_of(const TapTable& taps, const Table<const double, 2>& weights) {
  if (weights.shape(0) != taps.shape(0)) throw std::invalid_argument("a row of weights for a tap");
  return {weights.data(), weights.data() + weights.size()};
}

Setup read_setup(nb::handle from) {
  Setup setup{};
  const auto copy = [&]<class T>(const char* name, T& to) { to = nb::cast<T>(from.attr(name)); };
  copy("dimensions", setup.dimensions);
  copy("waves", setup.waves);
  copy("single", setup.single);
  copy("time_centred", setup.time_centred);
  copy("on_nodes", setup.on_nodes);
  copy("courant", setup.courant);
  copy("cells", setup.cells);
  copy("owned", setup.owned);
  copy("plasma", setup.plasma);
  copy("hot", setup.hot);
  copy("layers", setup.layers);
  copy("mapped", setup.mapped);
  copy("maps", setup.maps);
  copy("depth", setup.depth);
  copy("tile", setup.tile);
  copy("cuts", setup.cuts);
  copy("periodic", setup.periodic);
  return setup;
}

// By name: the first local cell, and the values as [z, y, x]. They keep the solver alive.
nb::typed<nb::dict, nb::str, nb::any> views(nb::handle self) {
  nb::dict all;
  for (const auto& [name, view] : nb::cast<Solver&>(self).views()) {
    const auto size = [&](int axis) { return static_cast<std::size_t>(view.box.extent(axis)); };
    const nb::ndarray<nb::numpy> values(view.first, {size(2), size(1), size(0)}, self,
                                        {view.stride[2], view.stride[1], view.stride[0]},
                                        view.single ? nb::dtype<float>() : nb::dtype<double>());
    all[name.c_str()] = nb::make_tuple(view.box.low, values);
  }
  return all;
}

}  // namespace

void bind(nb::module_& m) {
  nb::enum_<Waves>(m, "Waves")
      .value("O", Waves::ordinary)
      .value("X", Waves::extraordinary)
      .value("both", Waves::both);
  nb::class_<Box>(m, "Box").def(
      "__init__", [](Box* box, const Point& low, const Point& high) { new (box) Box{low, high}; });
  nb::class_<Operations>(m, "Operations")
      .def_ro("fields", &Operations::fields)
      .def_ro("current", &Operations::current)
      .def_ro("pml", &Operations::pml);
  m.def("count_operations", count_operations);
  m.def("step_over_limit", [](const Xyz<double>& courant, bool time_centred,
                              const nb::ndarray<const double, nb::shape<-1, 2>, nb::c_contig>& w) {
    const auto* rows = reinterpret_cast<const std::array<double, 2>*>(w.data());
    return step_over_limit(courant, time_centred, {rows, w.shape(0)});
  });
  nb::class_<Solver>(m, "Solver")
      .def_static("create",
                  [](MPI_Fint handle, nb::handle setup) {
                    return Solver::create(Communicator::from_handle(handle), read_setup(setup));
                  })
      .def("views", views)
      .def("set_metal", [](Solver& self, const TapTable& taps) { self.set_metal(taps_of(taps)); })
      .def("set_source",
           [](Solver& self, bool on_e, const TapTable& taps, const Table<const double, 2>& w) {
             self.set_source(on_e, taps_of(taps), weights_of(taps, w), int(w.shape(1)));
           })
      .def("add_receiver",
           [](Solver& self, const TapTable& taps, const Table<const double, 2>& w) {
             self.add_receiver(taps_of(taps), weights_of(taps, w), int(w.shape(1)));
           })
      .def(
          "advance",
          [](Solver& self, const Table<const double, 3>& waveforms,
             const Table<const int, 1>& sample, const Table<const double, 4>& phasors,
             const Table<double, 2>& heard) {
            self.advance({int(sample.size()), waveforms.data(), sample.data(), phasors.data(),
                          heard.data()});
          },
          nb::call_guard<nb::gil_scoped_release>())
      .def("clear", &Solver::clear)
      .def("energy", &Solver::energy)
      .def("seconds", &Solver::seconds);
}

}  // namespace alfven::full_wave
