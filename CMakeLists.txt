cmake_minimum_required(VERSION 3.24...4.0)
project(alfven LANGUAGES CXX)

set(ALFVEN_ARCH native CACHE STRING "CPU to build for, as -march names it")
set(ALFVEN_MPI wheel CACHE STRING "wheel: the mpich wheel. system: the MPI of mpicxx")
option(ALFVEN_SANITIZE "Check addresses and undefined behaviour as the core runs" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
find_package(OpenMP REQUIRED)
include(cmake/mpi.cmake)
include(cmake/zoltan.cmake)
include(cmake/factorisers.cmake)
include(cmake/cpu.cmake)
include(cmake/commit.cmake)
include(cmake/terms.cmake)

# Never -ffast-math: it would reorder the sums that make results independent of the thread count.
# With trapping math and AVX-512, gcc 12 can apply `if (flag) vector /= other` to one lane alone.
set(optimisation -O3 ${ALFVEN_CPU_FLAGS} -ffp-contract=fast -fno-math-errno -fno-trapping-math)
if(ALFVEN_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  # Inlined, the checks would take many minutes to compile.
  list(REMOVE_ITEM optimisation -O3)
  list(APPEND optimisation -Og -fno-inline -g1 -D_GLIBCXX_ASSERTIONS ${sanitizers})
endif()
list(JOIN optimisation " " ALFVEN_FLAGS)
configure_file(cmake/build_config.hpp.in generated/build_config.hpp @ONLY)

# Without NOMINSIZE nanobind would build the kernels with -Os. Profilers need the symbols.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS cpp/*.cpp)
nanobind_add_module(_core NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS ${sources})
# With 16 vector registers these kernels spill many, unless gcc orders their instructions for few.
# That takes a quarter off a transform. Without signed zeros it also drops additions of 0.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(crowded cpp/models/gyrokinetic/step/bracket.cpp cpp/models/gyrokinetic/step/linear_sweep.cpp)
  set_property(SOURCE ${crowded} PROPERTY COMPILE_OPTIONS -fschedule-insns -fsched-pressure -fno-signed-zeros)
endif()
target_include_directories(_core PRIVATE cpp ${PROJECT_BINARY_DIR}/generated)
target_compile_options(_core PRIVATE ${optimisation} -Wall -Wextra)
target_compile_definitions(_core PRIVATE MPICH_SKIP_MPICXX OMPI_SKIP_MPICXX)
target_link_libraries(_core PRIVATE OpenMP::OpenMP_CXX alfven_zoltan alfven_mumps_headers alfven_mpi)
target_link_options(_core PRIVATE ${sanitizers})
set_target_properties(_core PROPERTIES INSTALL_RPATH "${ALFVEN_MPI_RPATH}")

nanobind_add_module(_build NB_SUPPRESS_WARNINGS cmake/build_module.cpp)
target_include_directories(_build PRIVATE ${PROJECT_BINARY_DIR}/generated)

install(TARGETS _core _build LIBRARY DESTINATION alfven)
include(cmake/stubs.cmake)
