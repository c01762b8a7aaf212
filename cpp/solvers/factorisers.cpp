// Where the build found MUMPS and ScaLAPACK, and the layout of MUMPS's control structure, which
// differs between versions. Python calls both libraries, since each call is a whole factorisation.

#include <cstddef>

#include "build_config.hpp"
#include "core/python.hpp"

#if ALFVEN_HAS_MUMPS
#include <dmumps_c.h>
#include <zmumps_c.h>
#endif

namespace alfven {

namespace {

// MUMPS's version, the size of its structure, and the offset and size of each field that we use.
auto mumps_structure() {
  std::map<std::string, std::pair<std::size_t, std::size_t>> fields;
#if ALFVEN_HAS_MUMPS
  static_assert(sizeof(DMUMPS_STRUC_C) == sizeof(ZMUMPS_STRUC_C));
#define ALFVEN_FIELD(name) \
  fields[#name] = {offsetof(DMUMPS_STRUC_C, name), sizeof(DMUMPS_STRUC_C::name)}
  ALFVEN_FIELD(par);
  ALFVEN_FIELD(job);
  ALFVEN_FIELD(comm_fortran);
  ALFVEN_FIELD(icntl);
  ALFVEN_FIELD(cntl);
  ALFVEN_FIELD(n);
  ALFVEN_FIELD(nnz_loc);
  ALFVEN_FIELD(irn_loc);
  ALFVEN_FIELD(jcn_loc);
  ALFVEN_FIELD(a_loc);
  ALFVEN_FIELD(rhs);
  ALFVEN_FIELD(nrhs);
  ALFVEN_FIELD(lrhs);
  ALFVEN_FIELD(infog);
  ALFVEN_FIELD(version_number);
#undef ALFVEN_FIELD
  return std::tuple(std::string(MUMPS_VERSION), sizeof(DMUMPS_STRUC_C), fields);
#else
  return std::tuple(std::string(), std::size_t{0}, fields);
#endif
}

std::map<std::string, std::string> libraries() {
  std::map<std::string, std::string> found;
#if ALFVEN_HAS_MUMPS
  found["dmumps"] = ALFVEN_DMUMPS;
  found["zmumps"] = ALFVEN_ZMUMPS;
#endif
#if defined(ALFVEN_SCALAPACK)
  found["scalapack"] = ALFVEN_SCALAPACK;
#endif
  return found;
}

}  // namespace

void bind_factorisers(nb::module_& m) {
  m.def("mumps_structure", mumps_structure);
  m.def("factorisers", libraries);
}

}  // namespace alfven
