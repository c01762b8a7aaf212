#include "core/python.hpp"
#include "models/full_wave/simulation.hpp"
#include "models/full_wave/step/costs.hpp"

namespace alfven::full_wave {
namespace {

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

// The solver's own memory, by name: the first local cell, and the values as [z, y, x].
auto views(Solver& self) {
  using Values = std::variant<nb::ndarray<nb::numpy, float>, nb::ndarray<nb::numpy, double>>;
  std::map<std::string, std::pair<Point, Values>> all;
  for (const auto& [name, view] : self.views()) {
    const auto size = [&](int axis) { return static_cast<std::size_t>(view.box.extent(axis)); };
    const auto as = [&]<class Real>(Real /*type*/) -> Values {
      return nb::ndarray<nb::numpy, Real>(view.first, {size(2), size(1), size(0)}, {},
                                          {view.stride[2], view.stride[1], view.stride[0]});
    };
    all[name] = {view.box.low, view.single ? as(float{}) : as(double{})};
  }
  return all;
}

}  // namespace

void bind_pattern(nb::module_& m);

void bind(nb::module_& m) {
  nb::enum_<Waves>(m, "Waves")
      .value("O", Waves::ordinary)
      .value("X", Waves::extraordinary)
      .value("both", Waves::both);
  nb::class_<Box>(m, "Box").def(
      "__init__", [](Box* box, const Point& low, const Point& high) { new (box) Box{low, high}; });
  bind_setup<Setup>(m, "Setup");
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
                  [](MPI_Fint handle, Setup setup) {
                    return Solver::create(Communicator::from_handle(handle), std::move(setup));
                  })
      .def("views", views, nb::rv_policy::reference_internal)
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
  bind_pattern(m);
}

}  // namespace alfven::full_wave
