#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "core/python.hpp"
#include "models/edge/step/coupled.hpp"
#include "models/edge/step/impurities.hpp"
#include "models/edge/step/trajectories.hpp"

namespace alfven::edge {
namespace {

namespace nb = nanobind;
using Numbers = nb::ndarray<double, nb::c_contig>;

// Python hands over records as the rows of a table.
template <class T, int Width, class Make>
std::vector<T> records(const Attributes& given, const char* name, const Make& make) {
  std::vector<double> table;
  given.copy(name, table);
  std::vector<T> all;
  all.reserve(table.size() / Width);
  for (std::size_t i = 0; i + Width <= table.size(); i += Width) all.push_back(make(&table[i]));
  return all;
}

Mesh read_mesh(nb::handle from) {
  const Attributes given(from);
  return {records<Cell, 6>(given, "cell_table",
                           [](const double* x) {
                             return Cell{{int(x[0]), int(x[1]), int(x[2]), int(x[3])}, x[4], x[5]};
                           }),
          records<Face, 7>(given, "face_table",
                           [](const double* x) {
                             return Face{int(x[0]), int(x[1]), Kind(int(x[2])), x[3], x[4],
                                         x[5],      x[6]};
                           }),
          given["x_faces"]};
}

Problem read_problem(nb::handle mesh, nb::handle from) {
  const Attributes given(from);
  Problem p;
  p.mesh = read_mesh(mesh);
  p.elements = records<Element, 4>(given, "element_table", [](const double* x) {
    return Element{int(x[0]), int(x[1]), x[2], x[3]};
  });
  p.species = records<Species, 4>(given, "species_table", [](const double* x) {
    return Species{int(x[0]), int(x[1]), x[2], x[3]};
  });
  p.transport =
      records<Transport, 14>(given, "transport_table", [](const double* x) {
        return Transport{x[0], x[1],         x[2],         x[3],           x[4],
                         x[5], {x[6], x[7]}, {x[8], x[9]}, {x[10], x[11]}, {x[12], x[13]}};
      }).at(0);
  const auto axes = records<Axis, 3>(given, "rate_axes",
                                     [](const double* x) { return Axis{x[0], x[1], int(x[2])}; });
  p.rates = {axes.at(0), axes.at(1), int(p.species.size()), {}};
  given.copy("rate_table", p.rates.logarithms);
  p.hydrogens = int(std::ranges::count_if(p.elements, &Element::hydrogenic));
  const int elements = int(p.elements.size()), cells = p.mesh.cell_count();
  p.ion_source = p.atom_source = p.drift = p.following = p.warmth = p.warming =
      Rows(elements, cells);
  p.recycling = p.albedo = Rows(elements, p.mesh.face_count());
  p.held_heat = Rows(fluids, p.mesh.face_count());
  p.held_stress = Rows(int(p.species.size()), cells);
  p.power = Rows(fluids, cells);
  p.escape = Rows(elements * sides, cells);
  return p;
}

// The solver's own memory, by name.
nb::typed<nb::dict, nb::str, nb::any> views(
    nb::handle owner, std::initializer_list<std::pair<const char*, Rows*>> named) {
  nb::dict all;
  for (const auto& [name, rows] : named) {
    all[name] = nb::ndarray<nb::numpy, double>(
        (*rows)[0].data(), {std::size_t(rows->rows()), std::size_t(rows->columns())}, owner);
  }
  return all;
}

nb::typed<nb::dict, nb::str, nb::any> views_of_plasma(nb::handle self) {
  auto& coupled = nb::cast<Coupled&>(self);
  Problem& p = coupled.problem;
  State& state = coupled.state;
  Balance& b = coupled.balance;
  return views(self, {{"n", &state.n},
                      {"u", &state.u},
                      {"t", &state.t},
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
                      {"charge_exchange", &b.charge_exchange}});
}

void follow(nb::handle mesh_object, nb::handle from, const std::vector<int>& own,
            const Numbers& sums) {
  const Attributes given(from);
  const Mesh mesh = read_mesh(mesh_object);
  Flights flights{
      mesh, given["toroidal"],     given["mass"],        given["thermal_energy"], {}, {},
      {},   given["least_energy"], given["energy_step"], given["angles"]};
  flights.regions = records<Flights::Region, 27>(given, "regions", [](const double* x) {
    static_assert(sizeof(Flights::Region) == 27 * sizeof(double));
    Flights::Region region{};
    std::memcpy(&region, x, sizeof region);
    return region;
  });
  given.copy("albedo", flights.albedo);
  given.copy("reflection", flights.reflection);
  const auto places = records<Flights::Birthplace, 4>(given, "places", [](const double* x) {
    return Flights::Birthplace{int(x[0]), int(x[1]), x[2], x[3]};
  });
  const int batches = given["batches"];
  const Index histories = given["histories"], size = Index{mesh.cell_count()} * tallies;
  const std::uint64_t key = given["key"];
  const Values all = sized(sums, batches * size);
  const nb::gil_scoped_release released;
  parallel_for(Index(own.size()), [&](Index i) {
    flights.follow(places, key, own[i], batches, histories, all.subspan(own[i] * size, size));
  });
}

}  // namespace

void bind(nb::module_& m) {
  const nb::call_guard<nb::gil_scoped_release> released;
  const auto unknowns = [](const Coupled& self) {
    return Index{self.fields()} * self.problem.mesh.cell_count();
  };
  nb::class_<Coupled>(m, "Coupled")
      .def("__init__", [](Coupled* self, nb::handle mesh,
                          nb::handle given) { new (self) Coupled(read_problem(mesh, given)); })
      .def("views", views_of_plasma)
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
  m.def("follow", follow);
  m.attr("unit_speed") = unit_speed;
}

}  // namespace alfven::edge
