// The module alfven._core. Each folder binds its own part.
#include <nanobind/nanobind.h>

namespace alfven {
void bind_core(nanobind::module_& m);
}  // namespace alfven

NB_MODULE(_core, m) { alfven::bind_core(m); }
