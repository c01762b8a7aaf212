// alfven._build: what must be known before the core is loaded. It is compiled for any CPU and
// links neither MPI nor OpenMP, so importing it is always safe.
#include <nanobind/nanobind.h>

#include "build_config.hpp"

namespace {

nanobind::list missing_instruction_sets() {
  nanobind::list missing;
#define ALFVEN_CHECK(name) \
  if (!__builtin_cpu_supports(name)) missing.append(name);
  ALFVEN_FOR_EACH_INSTRUCTION_SET(ALFVEN_CHECK)
#undef ALFVEN_CHECK
  return missing;
}

}  // namespace

NB_MODULE(_build, m) {
  m.def("missing_instruction_sets", missing_instruction_sets,
        "The instruction sets that the core was built with and this CPU lacks.");
}
