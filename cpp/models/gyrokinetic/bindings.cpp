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
#include <stdexcept>

#include "core/python.hpp"
#include "models/gyrokinetic/linear_mode.hpp"
#include "models/gyrokinetic/turbulence.hpp"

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
  for (const nb::handle species : python.attr("species")) {
    const Attributes s(species);
    tube.species.push_back({s["charge"], s["mass"], s["density"], s["temperature"],
                            s["thermal_speed"], s["density_gradient"], s["temperature_gradient"],
                            s["collision_frequency"]});
  }
  const auto line_end = nb::cast<std::string>(python.attr("line_end"));
  tube.line_end = LineEnd::zero;
  if (line_end == "outflow") tube.line_end = LineEnd::outflow;
  if (line_end == "mixed") tube.line_end = LineEnd::mixed;
  for (const auto phase : nb::cast<std::vector<std::complex<double>>>(python.attr("twist_phase"))) {
    tube.twist_phase.push_back({phase.real(), phase.imag()});
  }
  tube.twist = nb::cast<std::vector<int>>(python.attr("twist"));

#define COPY(name) from.copy(#name, tube.name)
  COPY(nkx), COPY(nonlinear), COPY(electromagnetic), COPY(fixed_mu), COPY(upwind), COPY(z_filter);
  COPY(gyro_collisions), COPY(z_diffusion), COPY(dz), COPY(dv), COPY(v_max), COPY(kx_values);
  COPY(ky_values), COPY(x_points), COPY(y_points), COPY(dx), COPY(dy), COPY(b), COPY(db_dz);
  COPY(jacobian), COPY(drift_x), COPY(drift_y), COPY(curvature_y), COPY(du), COPY(line_weight);
  COPY(u), COPY(volume), COPY(j0), COPY(k_perp_squared), COPY(phi_response), COPY(a_response);
  COPY(zonal_gain);
#undef COPY
  tube.inverse_dv = 1 / tube.dv;
  return tube;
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

  nb::class_<Solver>(m, "Solver")
      .def(
          "__init__",
          [](Solver* self, nb::handle tube, const Ranks& ranks, Timers& timers) {
            new (self) Solver(tube_from(tube), ranks, timers);
          },
          nb::keep_alive<1, 3>(), nb::keep_alive<1, 4>())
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
      .def(nb::init<Solver&, const Ranks&, double, int, double>(), "solver"_a, "ranks"_a, "dt"_a,
           "substeps"_a, "stop_tolerance"_a, nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>())
      .def_prop_ro("stopped", &LinearMode::stopped)
      .def_prop_ro("finite", &LinearMode::finite)
      .def_prop_ro("frequency", [](const LinearMode& self) { return self.record.frequency(); })
      .def_prop_ro("wander", [](const LinearMode& self) { return self.record.wander(); })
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
