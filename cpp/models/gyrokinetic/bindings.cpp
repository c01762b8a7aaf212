#include <bit>
#include <stdexcept>

#include "core/python.hpp"
#include "models/gyrokinetic/step/costs.hpp"
#include "models/gyrokinetic/step/linear_mode.hpp"
#include "models/gyrokinetic/step/turbulence.hpp"

namespace alfven::gyrokinetic {
namespace {

using Values = nb::ndarray<std::complex<double>, nb::ndim<6>, nb::c_contig>;

// A table of the tube over [z][mode], from the rank's first z.
auto table_of(const Tube& tube, const double* first, int stride = 1) {
  const auto size = [](int count) { return static_cast<std::size_t>(count); };
  return nb::ndarray<nb::numpy, const double>(
             first, {size(tube.z.count), size(tube.ky.count), size(tube.nkx)}, nb::handle(),
             {tube.modes() * stride, Index{tube.nkx} * stride, stride})
      .cast(nb::rv_policy::copy);
}

// Structs of numbers over [species][mode], as [species][ky][kx][entry].
template <class Sums>
auto by_species_and_mode(const Tube& tube, std::vector<Sums> sums) {
  constexpr int entries = sizeof(Sums) / sizeof(double);
  const auto shape = {tube.species_count(), tube.ky.count, tube.nkx, entries};
  return view<double>(sums.data(), shape).cast(nb::rv_policy::copy);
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

void bind_setups(nb::module_& m) {
  nb::enum_<Scheme>(m, "Scheme")
      .value("conservative", Scheme::conservative)
      .value("centred", Scheme::centred)
      .value("upwind", Scheme::upwind);
  nb::enum_<LineEnd>(m, "LineEnd")
      .value("outflow", LineEnd::outflow)
      .value("mixed", LineEnd::mixed)
      .value("zero", LineEnd::zero);
  bind_setup<Species>(m, "Species");
  bind_setup<Rotation>(m, "Rotation");
  bind_setup<Setup>(m, "Setup");
  bind_setup<Advection>(m, "Advection");
  bind_setup<CoulombTables>(m, "CoulombTables");
}

void bind_costs(nb::module_& m) {
  nb::class_<StepLimit>(m, "StepLimit")
      .def_ro("step", &StepLimit::step)
      .def_ro("safe", &StepLimit::safe)
      .def_ro("of_ions", &StepLimit::of_ions)
      .def_ro("frequency", &StepLimit::frequency)
      .def_ro("term", &StepLimit::term)
      .def_ro("species", &StepLimit::species);
  m.def("step_limits", [](const Setup& setup) { return step_limits(Tube(setup)); });
  m.def("linear_operations", [](const Setup& setup) { return linear_operations(Tube(setup)); });
  m.def("term_names", [] { return LinearTerms::names; });
}

void bind_solver(nb::module_& m) {
  nb::class_<Ranks>(m, "Ranks")
      .def(
          "__init__",
          [](Ranks* self, MPI_Fint comm, ProcessGrid::Axes axes, bool overlap) {
            new (self) Ranks(Communicator::from_handle(comm), std::move(axes));
            self->overlap = overlap;
          },
          "comm"_a, "axes"_a, "overlap"_a);
  m.def("make_timers", make_timers);

  nb::class_<Solver>(m, "Solver")
      .def(
          "__init__",
          [](Solver* self, const Setup& setup, const Ranks& ranks, Timers& timers,
             const CoulombTables* tables, const Setup* transposed) {
            new (self) Solver(setup, ranks, timers, {tables, transposed});
          },
          "setup"_a, "ranks"_a, "timers"_a, "tables"_a.none(), "transposed"_a.none(),
          nb::keep_alive<1, 3>(), nb::keep_alive<1, 4>(), nb::keep_alive<1, 5>())
      .def("apply_term", &Solver::apply_term, "name"_a)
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
      .def("solve_for_fields", &Solver::solve_for_fields, Unlocked())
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
      .def(
          "b_parallel",
          [](Solver& self) {
            const Tube& tube = self.tube();
            return view<std::complex<double>>(
                self.fields().owned_b().data(),
                {tube.compressible ? tube.z.count : 0, tube.ky.count, tube.nkx});
          },
          nb::rv_policy::reference_internal, "B as [z][ky][kx], or nothing; not a copy.")
      .def("fill_field_ghosts", [](Solver& self) { self.fields().fill_ghosts(); })
      .def(
          "transfer",
          [](Solver& self, const Advection& advection) {
            const Tube& tube = self.tube();
            const auto shape = {tube.species_count(), tube.ky.count, tube.nkx};
            return view<double>(self.transfer(advection).data(), shape).cast(nb::rv_policy::copy);
          },
          "This rank's sums as [species][ky][kx].")
      .def(
          "triads",
          [](Solver& self, const std::vector<ModePlace>& chosen) {
            const Tube& tube = self.tube();
            const auto shape = {static_cast<int>(chosen.size()), 3, tube.species_count(),
                                2 * tube.ky.total - 1, tube.nkx};
            return view<double>(self.triads(chosen).data(), shape).cast(nb::rv_policy::copy);
          },
          "This rank's sums as [chosen (ky, kx)][phi, A, B][species][py][px].")
      .def(
          "budgets", [](Solver& self) { return by_species_and_mode(self.tube(), self.budgets()); },
          "This rank's sums as [species][ky][kx][entry of Budget].")
      .def(
          "momentum_flux",
          [](Solver& self) { return by_species_and_mode(self.tube(), self.momentum_flux()); },
          "Likewise, with the entries of MomentumFlux.");
}

void bind_turbulence(nb::module_& m) {
  nb::class_<Clock>(m, "Clock")
      .def_rw("step", &Clock::step)
      .def_rw("time", &Clock::time)
      .def_rw("dt", &Clock::dt)
      .def_rw("next_look", &Clock::next_look)
      .def_rw("uncollided", &Clock::uncollided);
  nb::class_<Turbulence>(m, "Turbulence")
      .def(
          "__init__",
          [](Turbulence* self, Solver& solver, const Ranks& ranks, bool adaptive, double largest,
             double substep, double courant, double interval, double collision_interval) {
            new (self) Turbulence(
                solver, ranks, {adaptive, largest, substep, courant, interval, collision_interval});
          },
          "solver"_a, "ranks"_a, "adaptive"_a, "largest"_a, "substep"_a, "courant"_a, "interval"_a,
          "collision_interval"_a, nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>())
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

void bind_pattern(nb::module_& m);
void bind_resolvents(nb::module_& m);

void bind(nb::module_& m) {
  bind_setups(m);
  bind_costs(m);
  bind_solver(m);
  bind_turbulence(m);
  bind_linear_modes(m);
  bind_pattern(m);
  bind_resolvents(m);
}

}  // namespace alfven::gyrokinetic
