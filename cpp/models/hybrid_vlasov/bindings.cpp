#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>

#include "core/python.hpp"
#include "models/hybrid_vlasov/simulation.hpp"
#include "models/hybrid_vlasov/terms/ohm/electron_pressure.hpp"

namespace alfven::hybrid_vlasov {
namespace {

template <class T, int Axes>
using Table = nb::ndarray<T, nb::ndim<Axes>, nb::c_contig>;

template <class T>
std::vector<T> copied(const Table<const T, 1>& table) {
  return {table.data(), table.data() + table.size()};
}

void require(bool holds) {
  if (!holds) throw std::invalid_argument("the arrays do not match the cells");
}

// A table of this rank's cells, with row(cell, ions, values) filling in each one's.
template <class T, class Row>
void bind_table(nb::class_<Simulation>& simulation, const char* name, int columns, const Row& row) {
  simulation.def(name, [=](Simulation& self, int s) {
    const Population& population = self.setup().populations.at(s);
    const std::vector<Cell>& cells = self.space().cells;
    std::vector<T> values(cells.size() * columns);
    parallel_for(std::ssize(cells), [&](Index i) {
      row(population, cells[i], cells[i].ions[s], &values[i * columns]);
    });
    return view<T>(values.data(), {static_cast<int>(cells.size()), columns})
        .cast(nb::rv_policy::copy);
  });
}

void bind_tables(nb::class_<Simulation>& simulation) {
  using P = const Population&;
  using C = const Cell&;
  using I = const Ions&;
  bind_table<long>(simulation, "cell_table", 4, [](P, C cell, I ions, long* to) {
    std::ranges::copy(
        std::array<long, 4>{cell.number, ions.f.size(), cell.swept, long{ions.thrown_out}}, to);
  });
  bind_table<double>(simulation, "moment_table", 10, [](P, C, I ions, double* to) {
    std::memcpy(to, &ions.moments, sizeof(Moments));
  });
  bind_table<double>(simulation, "centred_table", 4, [](P, C, I ions, double* to) {
    std::memcpy(to, &ions.centred, sizeof(Flow));
  });
  bind_table<double>(simulation, "deficit_table", 11, [](P, C, I ions, double* to) {
    std::memcpy(to, &ions.deficit, sizeof(Deficit));
  });
  bind_table<int>(simulation, "content_table", 6,
                  [](P, C, I ions, int* to) { std::memcpy(to, &ions.content_box, sizeof(Box)); });
  bind_table<double>(simulation, "faint_table", 1, [](P population, C, I ions, double* to) {
    *to = density_below(population, ions.f, 1);
  });
}

void bind_distributions(nb::class_<Simulation>& simulation) {
  simulation
      .def("fill_maxwellians",
           [](Simulation& self, int s, const Table<const long, 1>& cells,
              const Table<const double, 3>& peaks, bool rescale) {
             require(peaks.shape(0) == cells.size() &&
                     peaks.shape(2) * sizeof(double) == sizeof(Maxwellian));
             const Population& population = self.setup().populations.at(s);
             for (std::size_t i = 0; i < cells.size(); ++i)
               require(std::cmp_less(cells(i), self.space().cells.size()));
             const auto* all = reinterpret_cast<const Maxwellian*>(peaks.data());
             parallel_for(static_cast<Index>(cells.size()), [&](Index i) {
               fill_maxwellians(population, {all + i * peaks.shape(1), peaks.shape(1)}, rescale,
                                self.space().cells[cells(i)].ions[s].f);
             });
           })
      .def("keys",
           [](Simulation& self, int s, Index cell) {
             Distribution& f = self.space().cells.at(cell).ions.at(s).f;
             return view<Key>(f.keys().data(), {f.size()}).cast(nb::rv_policy::copy);
           })
      .def("values",
           [](Simulation& self, int s, Index cell) {
             Distribution& f = self.space().cells.at(cell).ions.at(s).f;
             return view<float>(f.blocks(), {f.size(), 64}).cast(nb::rv_policy::copy);
           })
      .def("set_distribution",
           [](Simulation& self, int s, Index cell, const Table<const Key, 1>& keys,
              const Table<const float, 2>& values, const std::array<double, 4>& centred,
              const std::array<double, 11>& deficit) {
             require(values.shape(0) == keys.size() && values.shape(1) == 64);
             Ions& ions = self.space().cells.at(cell).ions.at(s);
             ions.f.resize(static_cast<int>(keys.size()));
             std::copy_n(keys.data(), keys.size(), ions.f.keys().begin());
             std::copy_n(values.data(), values.size(), reinterpret_cast<float*>(ions.f.blocks()));
             ions.centred = {centred[0], {centred[1], centred[2], centred[3]}};
             ions.deficit = std::bit_cast<Deficit>(deficit);
           });
}

// A view of a field as [component][z][y][x], over this rank's cells of the mesh.
auto cells_of(const Mesh& mesh, const Field& field) {
  const Subdomain& box = mesh.subdomain;
  std::array<std::size_t, 4> shape{static_cast<std::size_t>(field.components())};
  std::array<std::int64_t, 4> strides{field.component_stride};
  for (int axis = 0; axis < 3; ++axis) {
    shape[3 - axis] = box.cells().extent(axis);
    strides[3 - axis] = std::max(box.stride(axis), Index{1});
  }
  return nb::ndarray<nb::numpy, double>(field.origin, 4, shape.data(), nb::handle(),
                                        strides.data());
}

// What fill(field) leaves in a new field, or None on a rank with no box of the mesh.
template <class Fill>
auto filled(Simulation& self, int components, const Fill& fill) {
  std::optional<decltype(nb::ndarray<nb::numpy, double>().cast())> values;
  if (self.fields() == nullptr) return fill(FieldView{}), values;
  const Field field(self.fields()->mesh.subdomain, components);
  fill(field);
  values = cells_of(self.fields()->mesh, field).cast(nb::rv_policy::copy);
  return values;
}

void bind_mesh(nb::module_& m) {
  nb::class_<Mesh> mesh(m, "Mesh");
  for (const auto& [name, member] : std::initializer_list<std::pair<const char*, Field Mesh::*>>{
           {"magnetic", &Mesh::magnetic},
           {"forces", &Mesh::forces},
           {"background", &Mesh::background},
           {"background_edges", &Mesh::background_edges},
           {"solved_faces", &Mesh::solved_faces},
           {"solved_edges", &Mesh::solved_edges}}) {
    mesh.def_prop_ro(name, [member](Mesh& self) { return cells_of(self, self.*member); });
  }
  // The rows of these hold local places as x, y and z, which may be those of ghosts.
  using Rows = Table<const long, 2>;
  static constexpr auto place = [](const Mesh& self, const Rows& rows, std::size_t row,
                                   int column) {
    return self.subdomain.at(
        {int(rows(row, column)), int(rows(row, column + 1)), int(rows(row, column + 2))});
  };
  mesh.def("add_stand_ins",
           [](Mesh& self, const Rows& rows) {
             for (std::size_t r = 0; r < rows.shape(0); ++r)
               self.stand_ins.emplace_back(place(self, rows, r, 0), place(self, rows, r, 3));
           })
      .def("add_face_copies",
           [](Mesh& self, int component, const Rows& rows) {
             for (std::size_t r = 0; r < rows.shape(0); ++r) {
               self.face_copies.push_back({component, place(self, rows, r, 0),
                                           place(self, rows, r, 3), 1.0 / double(rows(r, 6))});
             }
           })
      .def("add_inflow_faces",
           [](Mesh& self, int component, const Rows& rows, const Table<const double, 1>& base) {
             for (std::size_t r = 0; r < rows.shape(0); ++r)
               self.inflow_faces.push_back(
                   {component, int(rows(r, 3)), place(self, rows, r, 0), base(r)});
           });
}

}  // namespace

void bind_pattern(nb::module_& m);

void bind(nb::module_& m) {
  nb::enum_<Failure>(m, "Failure")
      .value("none", Failure::none)
      .value("not_finite", Failure::not_finite)
      .value("wall", Failure::wall)
      .value("courant", Failure::courant)
      .value("short_step", Failure::short_step)
      .value("subcycles", Failure::subcycles);
  nb::class_<Clock>(m, "Clock")
      .def_rw("step", &Clock::step)
      .def_rw("field_subcycles", &Clock::field_subcycles)
      .def_rw("time", &Clock::time)
      .def_rw("dt", &Clock::dt);
  nb::class_<Rates>(m, "Rates")
      .def_ro("crossing", &Rates::crossing)
      .def_ro("content_crossing", &Rates::content_crossing)
      .def_ro("sound", &Rates::sound)
      .def_ro("gyration", &Rates::gyration)
      .def_ro("field_waves", &Rates::field_waves);
  nb::class_<Budget>(m, "Budget")
      .def(nb::init<decltype(Budget::gained)>())
      .def_ro("gained", &Budget::gained);
  nb::class_<Ledger>(m, "Ledger").def_rw("energy", &Ledger::energy);
  nb::enum_<Population::Follows>(m, "Follows")
      .value("nothing", Population::Follows::nothing)
      .value("density", Population::Follows::density)
      .value("blocks", Population::Follows::blocks);
  bind_setup<Inflow>(m, "Inflow");
  bind_setup<Population>(m, "Population");
  bind_setup<Setup>(m, "Setup");
  bind_mesh(m);
  m.def("sound_frequency", ElectronPressure::largest_frequency, "setup"_a, "charge_density"_a,
        "response"_a);
  m.def("field_operations", field_operations);
  m.def("fastest_field_wave",
        [](const Setup& setup,
           const nb::ndarray<const double, nb::shape<-1, 3>, nb::c_contig>& rows) {
          const auto* plasmas = reinterpret_cast<const std::array<double, 3>*>(rows.data());
          return fastest_field_wave(setup, {plasmas, rows.shape(0)});
        });

  using Numbers = Table<const std::int32_t, 1>;
  nb::class_<Simulation> simulation(m, "Simulation");
  simulation
      .def(
          "__init__",
          [](Simulation* self, Setup setup, MPI_Fint comm,
             const Table<const std::uint8_t, 1>& kinds, const Numbers& stand_ins,
             const Numbers& owners, Subdomain::Cuts cuts, bool overlap, bool dynamic,
             bool multiple) {
            Space space{{{}, setup.cells}, copied(kinds), copied(stand_ins), copied(owners), 0, {}};
            new (self)
                Simulation(std::move(setup), std::move(space), Communicator::from_handle(comm),
                           std::move(cuts), {overlap, dynamic, multiple});
          },
          "setup"_a, "comm"_a, "kinds"_a, "stand_ins"_a, "owners"_a, "cuts"_a, "overlap"_a,
          "dynamic"_a, "multiple"_a)
      .def("begin", &Simulation::begin, Unlocked())
      .def("resume", &Simulation::resume, Unlocked())
      .def("advance", &Simulation::advance, Unlocked())
      .def("run_alone", &Simulation::run_alone, Unlocked())
      .def("redistribute",
           [](Simulation& self, const Numbers& owners) { self.redistribute(copied(owners)); })
      .def("observe",
           [](Simulation& self) {
             return filled(self, 4, [&](FieldView field) { self.observe(field); });
           })
      .def("to_mesh",
           [](Simulation& self, const Table<const double, 2>& values) {
             require(values.shape(0) == self.space().cells.size());
             const int components = static_cast<int>(values.shape(1));
             return filled(self, components, [&](FieldView field) {
               self.to_mesh({values.data(), values.size()}, components, field);
             });
           })
      .def_prop_ro("mesh",
                   [](Simulation& self) {
                     return self.fields() != nullptr ? &self.fields()->mesh : nullptr;
                   })
      .def_rw("clock", &Simulation::clock)
      .def_rw("budgets", &Simulation::budgets)
      .def_rw("ledger", &Simulation::ledger)
      .def_ro("rates", &Simulation::rates)
      .def("compute_seconds", [](Simulation& self) { return self.tasks().meter().seconds(); })
      .def("phase_seconds", [](const Simulation& self) { return self.timers().seconds(); });
  bind_tables(simulation);
  bind_distributions(simulation);
  bind_pattern(m);
}

}  // namespace alfven::hybrid_vlasov
