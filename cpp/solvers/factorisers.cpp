// Where the build found MUMPS and ScaLAPACK, and the layout of MUMPS's control structure, which
// differs between versions. Python calls both libraries, since each call is a whole factorisation.
#include <nanobind/nanobind.h>

#include <cstddef>

#include "build_config.hpp"

#if ALFVEN_HAS_MUMPS
#include <dmumps_c.h>
#include <zmumps_c.h>
#endif

namespace alfven {

namespace nb = nanobind;

void bind_factorisers(nb::module_& m) {
  nb::dict found;
#if ALFVEN_HAS_MUMPS
  static_assert(sizeof(DMUMPS_STRUC_C) == sizeof(ZMUMPS_STRUC_C));
  nb::dict fields;
#define ALFVEN_FIELD(name) \
  fields[#name] = nb::make_tuple(offsetof(DMUMPS_STRUC_C, name), sizeof(DMUMPS_STRUC_C::name))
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
  found["dmumps"] = ALFVEN_DMUMPS;
  found["zmumps"] = ALFVEN_ZMUMPS;
  m.attr("mumps_structure") = nb::make_tuple(MUMPS_VERSION, sizeof(DMUMPS_STRUC_C), fields);
#endif
#if defined(ALFVEN_SCALAPACK)
  found["scalapack"] = ALFVEN_SCALAPACK;
#endif
  m.attr("factorisers") = found;
}

}  // namespace alfven
