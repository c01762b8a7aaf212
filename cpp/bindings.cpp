// The module alfven._core. Each folder binds its own part.
#include <nanobind/nanobind.h>

namespace alfven {
void bind_core(nanobind::module_& m);
void bind_parallel(nanobind::module_& m);
void bind_solvers(nanobind::module_& m);
namespace bench {
void bind(nanobind::module_& m);
}  // namespace bench
namespace poisson {
void bind(nanobind::module_& m);
}  // namespace poisson
namespace hybrid_vlasov {
void bind(nanobind::module_& m);
void bind_pattern(nanobind::module_& m);
}  // namespace hybrid_vlasov
namespace drift_kinetic {
void bind(nanobind::module_& m);
void bind_pattern(nanobind::module_& m);
}  // namespace drift_kinetic
namespace edge {
void bind(nanobind::module_& m);
}  // namespace edge
namespace equilibrium {
void bind(nanobind::module_& m);
}  // namespace equilibrium
namespace full_wave {
void bind(nanobind::module_& m);
void bind_pattern(nanobind::module_& m);
}  // namespace full_wave
namespace pic {
void bind(nanobind::module_& m);
void bind_pattern(nanobind::module_& m);
}  // namespace pic
namespace gyrokinetic {
void bind(nanobind::module_& m);
void bind_pattern(nanobind::module_& m);
}  // namespace gyrokinetic
}  // namespace alfven

NB_MODULE(_core, m) {
  alfven::bind_core(m);
  alfven::bind_parallel(m);
  alfven::bind_solvers(m);
  auto bench = m.def_submodule("bench");
  alfven::bench::bind(bench);
  auto poisson = m.def_submodule("poisson");
  alfven::poisson::bind(poisson);
  auto hybrid_vlasov = m.def_submodule("hybrid_vlasov");
  alfven::hybrid_vlasov::bind(hybrid_vlasov);
  alfven::hybrid_vlasov::bind_pattern(hybrid_vlasov);
  auto drift_kinetic = m.def_submodule("drift_kinetic");
  alfven::drift_kinetic::bind(drift_kinetic);
  alfven::drift_kinetic::bind_pattern(drift_kinetic);
  auto edge = m.def_submodule("edge");
  alfven::edge::bind(edge);
  auto equilibrium = m.def_submodule("equilibrium");
  alfven::equilibrium::bind(equilibrium);
  auto full_wave = m.def_submodule("full_wave");
  alfven::full_wave::bind(full_wave);
  alfven::full_wave::bind_pattern(full_wave);
  auto pic = m.def_submodule("pic");
  alfven::pic::bind(pic);
  alfven::pic::bind_pattern(pic);
  auto gyrokinetic = m.def_submodule("gyrokinetic");
  alfven::gyrokinetic::bind(gyrokinetic);
  alfven::gyrokinetic::bind_pattern(gyrokinetic);
}
