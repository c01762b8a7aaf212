# Defines the target alfven_mpi, and ALFVEN_MPI_RPATH, where the installed core finds libmpi.
add_library(alfven_mpi INTERFACE)

if(ALFVEN_MPI STREQUAL "system")
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3.1 REQUIRED COMPONENTS CXX)
  target_link_libraries(alfven_mpi INTERFACE MPI::MPI_CXX)
  list(TRANSFORM MPI_CXX_LIBRARIES REPLACE "/[^/]*$" "" OUTPUT_VARIABLE ALFVEN_MPI_RPATH)
  list(REMOVE_DUPLICATES ALFVEN_MPI_RPATH)
elseif(ALFVEN_MPI STREQUAL "wheel")
  # FindMPI would prefer a system MPI, so ask the wheel where its files are.
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c [[
from importlib.metadata import files
found = {file.name: file.locate().resolve() for file in files("mpich")}
print(found["mpi.h"].parent, found["libmpi.so.12"], sep=";", end="")
]]
    OUTPUT_VARIABLE mpich RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    message(FATAL_ERROR "The mpich wheel is not installed. Install it, or set ALFVEN_MPI=system.")
  endif()
  list(POP_FRONT mpich mpich_include mpich_library)
  target_include_directories(alfven_mpi SYSTEM INTERFACE ${mpich_include})
  target_link_libraries(alfven_mpi INTERFACE ${mpich_library})
  # From lib/python3.X/site-packages/alfven to lib, where the wheel puts libmpi.
  set(ALFVEN_MPI_RPATH "$ORIGIN/../../..")
else()
  message(FATAL_ERROR "ALFVEN_MPI is \"${ALFVEN_MPI}\". Use \"wheel\" or \"system\".")
endif()
