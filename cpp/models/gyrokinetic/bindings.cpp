#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <bit>
#include <cstring>
#include <stdexcept>

#include "core/python.hpp"
#include "models/gyrokinetic/step/linear_mode.hpp"
#include "models/gyrokinetic/step/turbulence.hpp"

namespace alfven::gyrokinetic {
namespace {

namespace nb = nanobind;
using nb::literals::operator""_a;
using Unlocked = nb::call_guard<nb::gil_scoped_release>;
using Values = nb::ndarray<std::complex<double>, nb::ndim<6>, nb::c_contig>;

Extent extent_from(nb::handle extent) {
  const Attributes from(extent);
  return {from["total"], from["first"], from["count"], from["ghosts"]};
}

Tube tube_from(nb::handle python) {
  const Attributes from(python);
  Tube tube{};
  tube.ky = extent_from(python.attr("ky"));
  tube.z = extent_from(python.attr("z"));
  tube.mu = extent_from(python.attr("mu"));
  tube.v = extent_from(python.attr("v"));
  const bool lenard_bernstein = from["lenard_bernstein"];
  for (const nb::handle species : python.attr("species")) {
    const Attributes s(species);
    tube.species.push_back({s["charge"], s["mass"], s["density"], s["temperature"],
                            s["thermal_speed"], s["density_gradient"], s["temperature_gradient"],
                            lenard_bernstein ? s["collision_frequency"] : 0.0});
  }
  const auto scheme = nb::cast<std::string>(python.attr("z_scheme"));
  tube.scheme = Scheme::conservative;
  if (scheme == "centred") tube.scheme = Scheme::centred;
  if (scheme == "upwind") tube.scheme = Scheme::upwind;
  const auto line_end = nb::cast<std::string>(python.attr("line_end"));
  tube.line_end = LineEnd::zero;
  if (line_end == "outflow") tube.line_end = LineEnd::outflow;
  if (line_end == "mixed") tube.line_end = LineEnd::mixed;
  for (const auto phase : nb::cast<std::vector<std::complex<double>>>(python.attr("twist_phase"))) {
    tube.twist_phase.push_back({phase.real(), phase.imag()});
  }
  tube.twist = nb::cast<std::vector<int>>(python.attr("twist"));

#define COPY(name) from.copy(#name, tube.name)
  COPY(nkx), COPY(nonlinear), COPY(electromagnetic), COPY(fixed_mu), COPY(z_filter);
  COPY(gyro_collisions), COPY(z_diffusion), COPY(dz), COPY(dv), COPY(v_max), COPY(kx_values);
  COPY(ky_values), COPY(x_points), COPY(y_points), COPY(dx), COPY(dy), COPY(b), COPY(db_dz);
  COPY(jacobian), COPY(drift_x), COPY(drift_y), COPY(curvature_y), COPY(du), COPY(line_weight);
  COPY(u), COPY(volume), COPY(gxx), COPY(gxy), COPY(gyy), COPY(zonal_gain), COPY(beta);
  COPY(debye_length_squared), COPY(adiabatic_response), COPY(shearing_rate), COPY(conserving);
  COPY(collision_rates), COPY(mirror_force), COPY(mirror_weights), COPY(damping_profile);
  COPY(damping_wavenumber), COPY(outflow_per_permittivity), COPY(keeping_permittivity);
#undef COPY
  tube.inverse_dv = 1 / tube.dv;
  tube.kx_moves.resize(tube.ky.count);
  tube.kx_offsets.resize(tube.ky.count);
  return tube;
}

// Python has laid the tables out as these types are.
CoulombTables coulomb_tables_from(nb::handle python) {
  const auto copy = [&]<class T>(const char* name, std::vector<T>& to) {
    const auto table = nb::cast<nb::ndarray<const double, nb::c_contig>>(python[name]);
    to.resize(table.nbytes() / sizeof(T));
    std::memcpy(to.data(), table.data(), to.size() * sizeof(T));
  };
  CoulombTables tables;
#define COPY(name) copy(#name, tables.name)
  COPY(in_v), COPY(in_u), COPY(all), COPY(like), COPY(inverse_norms), COPY(axis_rate);
#undef COPY
  return tables;
}

// A table of the tube over [z][mode], from the rank's first z.
nb::object table_of(const Tube& tube, const double* first, int stride = 1) {
  const auto size = [](int count) { return static_cast<std::size_t>(count); };
  return nb::ndarray<nb::numpy, const double>(
             first, {size(tube.z.count), size(tube.ky.count), size(tube.nkx)}, nb::handle(),
             {tube.modes() * stride, Index{tube.nkx} * stride, stride})
      .cast(nb::rv_policy::copy);
}

Box box_of(const Tube& tube, const std::array<int, 4>& first, const Values& values) {
  const std::array limits{tube.ky.count, tube.species_count(), tube.z.count, tube.mu.count};
  Box box{first, {}};
  bool fits =
      std::cmp_equal(values.shape(4), tube.nkx) && std::cmp_equal(values.shape(5), tube.v.count);
  for (int axis = 0; axis < 4; ++axis) {
    box.count[axis] = static_cast<int>(values.shape(axis));
    fits = fits && first[axis] >= 0 && first[axis] + box.count[axis] <= limits[axis];
  }
  if (!fits) throw std::out_of_range("the block lies outside this rank's part of the tube");
  return box;
}

void bind_solver(nb::module_& m) {
  nb::class_<Ranks>(m, "Ranks")
      .def("__init__", [](Ranks* self, MPI_Fint comm, ProcessGrid::Axes axes, bool overlap) {
        new (self) Ranks(ProcessGrid(Communicator::from_handle(comm), std::move(axes)));
        self->overlap = overlap;
      });
  m.def("make_timers", make_timers);

  nb::class_<CoulombTables>(m, "CoulombTables")
      .def("__init__", [](CoulombTables* self, nb::handle tables) {
        new (self) CoulombTables(coulomb_tables_from(tables));
      });

  nb::class_<Solver>(m, "Solver")
      .def(
          "__init__",
          [](Solver* self, nb::handle tube, const Ranks& ranks, Timers& timers,
             const CoulombTables* tables) {
            new (self) Solver(tube_from(tube), ranks, timers, tables);
          },
          "tube"_a, "ranks"_a, "timers"_a, "tables"_a.none(), nb::keep_alive<1, 3>(),
          nb::keep_alive<1, 4>(), nb::keep_alive<1, 5>())
      .def("k_perp_squared",
           [](const Solver& self) {
             const Tube& tube = self.tube();
             return table_of(tube, &tube.k_perp_squared[tube.stored_z(0) * tube.modes()]);
           })
      .def("permittivity",
           [](const Solver& self) {
             return table_of(self.tube(), &self.tube().screening[0].permittivity, 2);
           })
      .def("a_response",
           [](const Solver& self) { return table_of(self.tube(), self.tube().a_response.data()); })
      .def_prop_ro("kx_moves", [](const Solver& self) { return self.tube().kx_moves; })
      .def_prop_ro("kx_offsets", [](const Solver& self) { return self.tube().kx_offsets; })
      .def_prop_rw(
          "shear_clock",
          [](const Solver& self) {
            return std::pair(self.shear_clock().time, self.shear_clock().middle);
          },
          [](Solver& self, std::pair<double, double> times) {
            self.set_shear_clock({times.first, times.second});
          })
      .def("refresh", &Solver::refresh, Unlocked())
      .def("run_alone", &Solver::run_alone, Unlocked())
      .def("read",
           [](Solver& self, const std::array<int, 4>& first, const Values& values) {
             self.read(box_of(self.tube(), first, values), values.data());
           })
      .def("write",
           [](Solver& self, const std::array<int, 4>& first, const Values& values) {
             self.write(box_of(self.tube(), first, values), values.data());
           })
      .def(
          "fields",
          [](Solver& self) {
            const Tube& tube = self.tube();
            return view<std::complex<double>>(self.fields().owned().data(),
                                              {tube.z.count, tube.ky.count, tube.nkx, 2});
          },
          nb::rv_policy::reference_internal, "phi and A as [z][ky][kx][2]; not a copy.")
      .def("fill_field_ghosts", [](Solver& self) { self.fields().fill_ghosts(); })
      .def(
          "budgets",
          [](Solver& self) {
            const Tube& tube = self.tube();
            std::vector<Budget> budgets = self.budgets();
            constexpr int entries = sizeof(Budget) / sizeof(double);
            const auto shape = {tube.species_count(), tube.ky.count, tube.nkx, entries};
            return view<double>(budgets.data(), shape).cast(nb::rv_policy::copy);
          },
          "This rank's sums as [species][ky][kx][entry of Budget].");
}

void bind_turbulence(nb::module_& m) {
  nb::class_<Clock>(m, "Clock")
      .def_rw("step", &Clock::step)
      .def_rw("time", &Clock::time)
      .def_rw("dt", &Clock::dt)
      .def_rw("next_look", &Clock::next_look);
  nb::class_<Turbulence>(m, "Turbulence")
      .def(
          "__init__",
          [](Turbulence* self, Solver& solver, const Ranks& ranks, bool adaptive, double largest,
             double courant, double interval) {
            new (self) Turbulence(solver, ranks, {adaptive, largest, courant, interval});
          },
          "solver"_a, "ranks"_a, "adaptive"_a, "largest"_a, "courant"_a, "interval"_a,
          nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>())
      .def("begin", &Turbulence::begin)
      .def("advance", &Turbulence::advance, Unlocked())
      .def_rw("clock", &Turbulence::clock)
      .def_prop_ro("last_finite_peak", [](const Turbulence& self) {
        return std::pair(self.last_finite_peak.squared, self.last_finite_peak.place);
      });
}

void bind_linear_modes(nb::module_& m) {
  using Record = std::array<double, sizeof(FrequencyRecord) / sizeof(double)>;
  m.attr("record_size") = std::tuple_size_v<Record>;
  nb::class_<LinearMode>(m, "LinearMode")
      .def(nb::init<Solver&, const Ranks&, double, int, double, double>(), "solver"_a, "ranks"_a,
           "dt"_a, "substeps"_a, "stop_tolerance"_a, "period"_a, nb::keep_alive<1, 2>(),
           nb::keep_alive<1, 3>())
      .def_prop_ro("stopped", &LinearMode::stopped)
      .def_prop_ro("finite", &LinearMode::finite)
      .def_prop_ro("frequency", &LinearMode::frequency)
      .def_prop_ro("wander", [](const LinearMode& self) { return self.record.wander(); })
      .def("forget_older_windows", [](LinearMode& self) { self.record.forget_older_windows(); })
      .def("converged", [](const LinearMode& self,
                           double tolerance) { return self.record.converged(tolerance); })
      .def_prop_rw(
          "record", [](const LinearMode& self) { return std::bit_cast<Record>(self.record); },
          [](LinearMode& self, const Record& record) {
            self.record = std::bit_cast<FrequencyRecord>(record);
          });
  m.def(
      "advance_modes",
      [](std::vector<LinearMode*> modes, const Ranks& ranks, long steps) {
        return advance_modes(modes, ranks, steps);
      },
      Unlocked());
}

}  // namespace

void bind(nb::module_& m) {
  bind_solver(m);
  bind_turbulence(m);
  bind_linear_modes(m);
}

}  // namespace alfven::gyrokinetic
