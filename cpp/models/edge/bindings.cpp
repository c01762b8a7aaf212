#include "core/python.hpp"
#include "models/edge/step/coupled.hpp"
#include "models/edge/step/impurities.hpp"
#include "models/edge/step/trajectories.hpp"

namespace alfven::edge {
namespace {

using Numbers = nb::ndarray<double, nb::c_contig>;

using Integers = nb::ndarray<const std::int64_t, nb::ndim<1>>;
using Reals = nb::ndarray<const double, nb::ndim<1>>;

// Builds a mesh from an array for each member of Face and of Cell.
void make_mesh(Mesh* self, const Integers& low, const Integers& high, const Integers& kind,
               const Reals& area, const Reals& distance, const Reals& weight, const Reals& pitch,
               const Reals& slant,
               const nb::ndarray<const std::int64_t, nb::shape<-1, sides>>& faces,
               const Reals& volume, const Reals& length, const Reals& parallel_length,
               const Reals& cell_slant, int x_faces) {
  const auto match = [](std::size_t size, const auto&... arrays) {
    return ((arrays.shape(0) == size) && ...);
  };
  if (!match(low.size(), high, kind, area, distance, weight, pitch, slant) ||
      !match(volume.size(), faces, length, parallel_length, cell_slant)) {
    throw std::invalid_argument("an array has the wrong size");
  }
  Mesh& mesh = *new (self) Mesh{{}, {}, x_faces};
  for (std::size_t f = 0; f < low.size(); ++f) {
    mesh.faces.push_back({int(low(f)), int(high(f)), Kind(int(kind(f))),
                          int(f) < x_faces ? poloidal : radial, area(f), distance(f), weight(f),
                          pitch(f), slant(f)});
  }
  for (std::size_t c = 0; c < volume.size(); ++c) {
    const auto face = [&](Side side) { return int(faces(c, int{side})); };
    mesh.cells.push_back({{face(west), face(east), face(south), face(north)},
                          volume(c),
                          length(c),
                          parallel_length(c),
                          cell_slant(c)});
  }
}

// The solver's own memory, by name.
auto views(Coupled& coupled) {
  Problem& p = coupled.problem;
  State& state = coupled.state;
  Balance& b = coupled.balance;
  const std::map<std::string, Rows*> named{{"n", &state.n},
                                           {"u", &state.u},
                                           {"t", &state.t},
                                           {"potential", &state.potential},
                                           {"parallel_current", &state.current},
                                           {"current", &b.current},
                                           {"voltage", &b.voltage},
                                           {"atom_energy_flux", &b.atom_energy_flux},
                                           {"reflected", &p.reflected},
                                           {"diffusivity", &p.diffusivity},
                                           {"duct", &p.duct},
                                           {"warmed", &b.warmed},
                                           {"lag", &p.lag},
                                           {"ion_source", &p.ion_source},
                                           {"atom_source", &p.atom_source},
                                           {"power", &p.power},
                                           {"recycling", &p.recycling},
                                           {"albedo", &p.albedo},
                                           {"escape", &p.escape},
                                           {"drift", &p.drift},
                                           {"following", &p.following},
                                           {"warmth", &p.warmth},
                                           {"warming", &p.warming},
                                           {"molecular", &p.molecular},
                                           {"force", &b.force},
                                           {"flux", &b.flux},
                                           {"energy_flux", &b.energy_flux},
                                           {"to_atoms", &b.to_atoms},
                                           {"to_targets", &b.to_targets},
                                           {"particles", &b.particles},
                                           {"energy", &b.energy},
                                           {"ionisation", &b.frequencies[ionisation]},
                                           {"recombination", &b.frequencies[recombination]},
                                           {"radiation", &b.frequencies[radiation]},
                                           {"charge_exchange", &b.charge_exchange}};
  std::map<std::string, nb::ndarray<nb::numpy, double>> all;
  for (const auto& [name, rows] : named) {
    all[name] = view<double>((*rows)[0].data(), {rows->rows(), rows->columns()});
  }
  return all;
}

// Follows the batches in `own`. `births` has a row for each Birthplace, and `sums` is
// [batch][tally].
void follow(const Trajectories& atoms, const nb::ndarray<const double, nb::shape<-1, 5>>& births,
            std::uint64_t key, const std::vector<int>& own, int batches, Index histories,
            const Numbers& sums) {
  std::vector<Trajectories::Birthplace> places(births.shape(0));
  for (std::size_t i = 0; i < places.size(); ++i) {
    places[i] = {Trajectories::Source(int(births(i, 0))), int(births(i, 1)), int(births(i, 2)),
                 births(i, 3), births(i, 4)};
  }
  const Index size = atoms.tally_count();
  const Values all = sized(sums, batches * size);
  parallel_for(Index(own.size()), [&](Index i) {
    atoms.follow(places, key, own[i], batches, histories, all.subspan(own[i] * size, size));
  });
}

}  // namespace

void bind(nb::module_& m) {
  const nb::call_guard<nb::gil_scoped_release> released;
  const auto unknowns = [](const Coupled& self) {
    return Index{self.fields()} * self.problem.mesh.cell_count();
  };
  nb::class_<Mesh>(m, "Mesh").def("__init__", make_mesh, nb::kw_only(), "low"_a, "high"_a, "kind"_a,
                                  "area"_a, "distance"_a, "weight"_a, "pitch"_a, "slant"_a,
                                  "faces"_a, "volume"_a, "length"_a, "parallel_length"_a,
                                  "cell_slant"_a, "x_faces"_a);
  bind_setup<Element>(m, "Element");
  bind_setup<Species>(m, "Species");
  bind_setup<Transport>(m, "Transport");
  bind_setup<Axis>(m, "Axis");
  bind_setup<Rates>(m, "Rates");
  bind_setup<Drifts>(m, "Drifts");
  bind_setup<Setup>(m, "Setup");
  bind_setup<Vessel>(m, "Vessel");
  bind_setup<Reflection>(m, "Reflection");
  bind_setup<Trajectories>(m, "Trajectories")
      .def("follow", follow, "births"_a, "key"_a, "own"_a, "batches"_a, "histories"_a, "sums"_a,
           released);
  nb::class_<Coupled>(m, "Coupled")
      .def(nb::init<Setup>())
      .def("views", views, nb::rv_policy::reference_internal)
      .def_prop_ro("beta", [](const Coupled& self) { return self.problem.beta; })
      .def_prop_ro("fields", &Coupled::fields)
      .def("update_lags", &Coupled::update_lags)
      .def("hold_limits", &Coupled::hold_limits)
      .def("set_kinetic", [](Coupled& self, bool kinetic) { self.problem.kinetic = kinetic; })
      .def(
          "change",
          [=](Coupled& self, const Numbers& step) { self.change(sized(step, unknowns(self))); },
          released)
      .def(
          "find_rates",
          [=](Coupled& self, const Numbers& rates) {
            self.find_rates(sized(rates, unknowns(self)));
          },
          released)
      .def("sum_impurities", &Coupled::sum_impurities, released)
      .def(
          "try_step",
          [=](Coupled& self, const Numbers& step, const Numbers& rates) {
            self.try_step(sized(step, unknowns(self)), sized(rates, unknowns(self)));
          },
          released)
      .def(
          "differentiate",
          [=](Coupled& self, const std::vector<int>& colours, int count, const Numbers& slopes) {
            self.differentiate(colours, count,
                               sized(slopes, count * self.fields() * unknowns(self)));
          },
          released);
  nb::class_<Impurities>(m, "Impurities")
      .def(
          "__init__",
          [](Impurities* self, Coupled& coupled, std::shared_ptr<const Fill> fill) {
            new (self) Impurities(coupled.balance, coupled.state, std::move(fill));
          },
          nb::keep_alive<1, 2>())
      .def("predict", &Impurities::predict, released)
      .def("factorise", &Impurities::factorise_states, released)
      .def("recycle", &Impurities::recycle, released)
      .def("solve_totals", &Impurities::solve_totals, released)
      .def("sweep", &Impurities::sweep, released)
      .def("ionise", &Impurities::ionise, released)
      .def("correct", &Impurities::correct, released);
  m.attr("unit_speed") = unit_speed;
}

}  // namespace alfven::edge
