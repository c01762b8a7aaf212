// The module alfven._core. Each folder binds its own part.
#include <nanobind/nanobind.h>

#define ALFVEN_SUBMODULES(EACH) \
  EACH(bench)                   \
  EACH(poisson)                 \
  EACH(block_lu)                \
  EACH(drift_kinetic)           \
  EACH(edge) EACH(equilibrium) EACH(full_wave) EACH(gyrokinetic) EACH(hybrid_vlasov) EACH(pic)

#define ALFVEN_DECLARE(name)       \
  namespace name {                 \
  void bind(nanobind::module_& m); \
  }
#define ALFVEN_BIND(name)                    \
  {                                          \
    auto submodule = m.def_submodule(#name); \
    alfven::name::bind(submodule);           \
  }

namespace alfven {
void bind_core(nanobind::module_& m);
void bind_parallel(nanobind::module_& m);
void bind_solvers(nanobind::module_& m);
ALFVEN_SUBMODULES(ALFVEN_DECLARE)
}  // namespace alfven

NB_MODULE(_core, m) {
  alfven::bind_core(m);
  alfven::bind_parallel(m);
  alfven::bind_solvers(m);
  ALFVEN_SUBMODULES(ALFVEN_BIND)
}
