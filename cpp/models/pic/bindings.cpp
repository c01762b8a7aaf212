#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "core/python.hpp"
#include "models/pic/simulation.hpp"

namespace alfven::pic {
namespace {

using Counts = nb::ndarray<long, nb::ndim<1>, nb::c_contig>;
using Values = nb::ndarray<double, nb::ndim<2>, nb::c_contig>;

// As [component][z][y][x], over all the corners of this rank's cells.
void bind_field(nb::class_<Simulation>& simulation, const char* name, Field Mesh::* member) {
  simulation.def_prop_ro(name, [member](Simulation& self) {
    const Subdomain& subdomain = self.mesh().subdomain;
    const Field& field = self.mesh().*member;
    std::array<std::size_t, 4> shape{static_cast<std::size_t>(field.components())};
    std::array<std::int64_t, 4> strides{field.component_stride};
    for (int axis = 0; axis < 3; ++axis) {
      shape[3 - axis] = subdomain.cells().extent(axis) + int{axis < subdomain.dimensions()};
      strides[3 - axis] = std::max(subdomain.stride(axis), Index{1});
    }
    double* data = field ? field.origin : self.mesh().volume.origin;
    return nb::ndarray<nb::numpy, double>(data, 4, shape.data(), nb::handle(), strides.data());
  });
}

void check_range(Simulation& self, int species, Index first, Index end) {
  const Mesh& mesh = self.mesh();
  if (species < 0 || species >= mesh.setup.species_count() || first < 0 || first > end ||
      end > mesh.subdomain.cells().size()) {
    throw std::out_of_range("no such species or cells on this rank");
  }
}

void check_room(Simulation& self, const Values& values, long particles) {
  if (std::cmp_not_equal(values.shape(0), particles) ||
      std::cmp_not_equal(values.shape(1), self.particles().layout().values())) {
    throw std::invalid_argument("the values do not match the counts");
  }
}

void bind_particles(nb::class_<Simulation>& simulation) {
  simulation.def("particle_count", [](Simulation& self) { return self.particles().count(); })
      .def("count_particles",
           [](Simulation& self, int species, const Counts& counts) {
             const auto size = static_cast<Index>(counts.size());
             check_range(self, species, 0, size);
             const Chain* chains = &self.particles().chain(species, {});
             for (Index i = 0; i < size; ++i) counts(i) = chains[i].count;
           })
      .def("append_particles",
           [](Simulation& self, int species, Index first, const Counts& counts,
              const Values& values) {
             const std::span<const long> each(counts.data(), counts.size());
             check_range(self, species, first, first + std::ssize(each));
             check_room(self, values, std::reduce(each.begin(), each.end()));
             self.particles().append(species, first, each, values.data());
           })
      .def("copy_particles",
           [](Simulation& self, int species, Index first, Index end, const Values& values) {
             check_range(self, species, first, end);
             const Chain* chains = &self.particles().chain(species, {});
             long total = 0;
             for (Index i = first; i < end; ++i) total += chains[i].count;
             check_room(self, values, total);
             self.particles().copy_out(species, first, end, values.data());
           })
      .def("deposit_moments", [](Simulation& self, int species, bool all) {
        check_range(self, species, 0, 0);
        self.deposit().velocity_moments(self.particles(), species, all);
      });
}

void bind_enumerations(nb::module_& m) {
  nb::enum_<FieldRule>(m, "FieldRule")
      .value("periodic", FieldRule::periodic)
      .value("conducting", FieldRule::conducting)
      .value("magnetic", FieldRule::magnetic)
      .value("inflow", FieldRule::inflow)
      .value("open", FieldRule::open);
  nb::enum_<ParticleRule>(m, "ParticleRule")
      .value("periodic", ParticleRule::periodic)
      .value("reflecting", ParticleRule::reflecting)
      .value("absorbing", ParticleRule::absorbing)
      .value("thermal", ParticleRule::thermal)
      .value("injecting", ParticleRule::injecting)
      .value("open", ParticleRule::open);
  nb::enum_<Failure>(m, "Failure")
      .value("none", Failure::none)
      .value("not_converged", Failure::not_converged)
      .value("not_finite", Failure::not_finite)
      .value("runaway", Failure::runaway);
}

}  // namespace

void bind_pattern(nb::module_& m);

void bind(nb::module_& m) {
  bind_enumerations(m);
  bind_setup<FaceRules>(m, "FaceRules");
  bind_setup<Species>(m, "Species");
  bind_setup<Setup>(m, "Setup");
  nb::class_<Progress>(m, "Progress")
      .def_rw("step", &Progress::step)
      .def_ro("cycles", &Progress::cycles)
      .def_rw("iterations", &Progress::iterations)
      .def_rw("steps_at_rounding", &Progress::steps_at_rounding)
      .def_prop_rw(
          "ledger", [](const Progress& self) { return self.ledger.values; },
          [](Progress& self, const decltype(Ledger::values)& values) { self.ledger = {values}; });

  nb::class_<Simulation> simulation(m, "Simulation");
  simulation
      .def(
          "__init__",
          [](Simulation* self, const Setup& setup, MPI_Fint comm, Subdomain::Cuts cuts,
             bool overlap, Simulation* earlier) {
            new (self) Simulation(setup, Communicator::from_handle(comm), std::move(cuts), overlap,
                                  earlier);
          },
          "setup"_a, "comm"_a, "cuts"_a, "overlap"_a, "earlier"_a.none())
      .def("synchronise", &Simulation::synchronise, "keep_acting_magnetic"_a)
      .def("advance", &Simulation::advance, Unlocked())
      .def("run_alone", &Simulation::run_alone, Unlocked())
      .def_rw("progress", &Simulation::progress)
      .def_prop_ro("last_reduction",
                   [](const Simulation& self) { return self.last_solve.reduction; })
      .def("phase_seconds", [](const Simulation& self) { return self.timers().seconds(); });
  bind_particles(simulation);
  for (const auto& [name, member] : std::initializer_list<std::pair<const char*, Field Mesh::*>>{
           {"electric", &Mesh::electric},
           {"magnetic", &Mesh::magnetic},
           {"gauss_means", &Mesh::gauss_means},
           {"acting_electric", &Mesh::acting_electric},
           {"acting_magnetic", &Mesh::acting_magnetic},
           {"moments", &Mesh::moments},
           {"volume", &Mesh::volume},
           {"electric_weight", &Mesh::electric_weight},
           {"magnetic_weight", &Mesh::magnetic_weight},
           {"held_magnetic", &Mesh::held_magnetic},
           {"external_magnetic", &Mesh::external_magnetic},
           {"external_electric", &Mesh::external_electric},
           {"background", &Mesh::background},
           {"conductance", &Mesh::conductance},
           {"face_current", &Mesh::face_current},
           {"sources", &Mesh::sources}}) {
    bind_field(simulation, name, member);
  }
  bind_pattern(m);
}

}  // namespace alfven::pic
