# Looks for MUMPS and ScaLAPACK, which are optional. They must have been built with the same MPI, so
# they are looked for only beside that, or under MUMPS_ROOT and SCALAPACK_ROOT. The core links
# neither: it records where they are, and they are loaded when they are first used.
add_library(alfven_mumps_headers INTERFACE)

if(ALFVEN_MPI STREQUAL "system")
  list(TRANSFORM ALFVEN_MPI_RPATH APPEND "/.." OUTPUT_VARIABLE beside_mpi)
  set(libraries ${beside_mpi} PATH_SUFFIXES lib lib64 NO_DEFAULT_PATH)
  find_library(ALFVEN_SCALAPACK libscalapack.so PATHS ENV SCALAPACK_ROOT ${libraries})
  find_library(ALFVEN_DMUMPS libdmumps.so PATHS ENV MUMPS_ROOT ${libraries})
  find_library(ALFVEN_ZMUMPS libzmumps.so PATHS ENV MUMPS_ROOT ${libraries})
  find_path(MUMPS_INCLUDE dmumps_c.h PATHS ENV MUMPS_ROOT ${beside_mpi} PATH_SUFFIXES include NO_DEFAULT_PATH)
  if(ALFVEN_DMUMPS AND ALFVEN_ZMUMPS AND MUMPS_INCLUDE)
    set(ALFVEN_HAS_MUMPS ON)
    target_include_directories(alfven_mumps_headers SYSTEM INTERFACE ${MUMPS_INCLUDE})
  endif()
endif()
