#include "core/python.hpp"
#include "models/drift_kinetic/step/split.hpp"
#include "models/drift_kinetic/step/unsplit.hpp"

namespace alfven::drift_kinetic {
namespace {

using Values = nb::ndarray<double, nb::ndim<1>, nb::c_contig>;
using View = nb::ndarray<nb::numpy, double>;

// A view of a volume, as [z, theta, r].
View view_of(const Mesh& mesh, Volume& volume, nb::handle owner) {
  return View(volume[0], {std::size_t(mesh.nz), std::size_t(mesh.ntheta), std::size_t(mesh.nr)},
              owner, {mesh.plane() * lanes, Index{mesh.line()} * lanes, 1});
}

// The solver's own memory, by name. f is this rank's [v, z, theta, r].
std::map<std::string, View> views(nb::handle self) {
  auto& scheme = nb::cast<Scheme&>(self);
  const Mesh& mesh = scheme.mesh;
  std::map<std::string, View> all;
  all["f"] = View(
      scheme.f.plane(0, 0),
      {std::size_t(mesh.own.count), std::size_t(mesh.nz), std::size_t(mesh.ntheta),
       std::size_t(mesh.nr)},
      self, {scheme.f.v_stride * lanes, scheme.f.z_stride * lanes, Index{mesh.line()} * lanes, 1});
  all["density"] = view_of(mesh, scheme.field.density, self);
  all["phi"] = view_of(mesh, scheme.field.phi, self);
  all["phi_theta"] = view_of(mesh, scheme.field.phi_theta, self);
  all["phi_r"] = view_of(mesh, scheme.field.phi_r, self);
  all["phi_parallel"] = view_of(mesh, scheme.field.phi_parallel, self);
  all["kinetic"] = view_of(mesh, scheme.kinetic, self);
  return all;
}

}  // namespace

void bind_pattern(nb::module_& m);

void bind(nb::module_& m) {
  const nb::call_guard<nb::gil_scoped_release> released;
  bind_setup<Mesh>(m, "Mesh");
  nb::class_<Scheme>(m, "Scheme")
      .def("views", views)
      .def("transport", &Scheme::transport, released)
      .def("run_alone", &Scheme::run_alone, released)
      .def("solve_field", &Scheme::solve_field, released)
      .def(
          "advance",
          [](Scheme& self, int steps, double dt) {
            int taken = 0;
            while (taken < steps && self.step(dt)) ++taken;
            return taken;
          },
          released)
      .def(
          "find_moments",
          [](Scheme& self, const Values& by_z) {
            if (int(by_z.size()) != 2 * self.mesh.nz) throw std::invalid_argument("two for each z");
            self.moments.others(self.f, self.kinetic, {by_z.data(), by_z.size()});
            self.comm.sum(self.kinetic.doubles());
          },
          released)
      .def("seconds", [](const Scheme& self) { return self.timers.seconds(); });
  nb::class_<Split, Scheme>(m, "Split")
      .def("__init__", [](Split* self, MPI_Fint handle, const Mesh& mesh, bool overlap) {
        new (self) Split(Communicator::from_handle(handle), mesh, overlap);
      });
  nb::class_<Unsplit, Scheme>(m, "Unsplit")
      .def("__init__",
           [](Unsplit* self, MPI_Fint handle, const Mesh& mesh) {
             new (self) Unsplit(Communicator::from_handle(handle), mesh);
           })
      .def(
          "interpolate",
          [](Unsplit& self, const nb::ndarray<const double, nb::shape<4, -1>, nb::c_contig>& places,
             const Values& out) {
            if (out.size() != places.shape(1))
              throw std::invalid_argument("a value for each place");
            self.interpolate(places.data(), {out.data(), out.size()});
          },
          released);
  bind_pattern(m);
}

}  // namespace alfven::drift_kinetic
