# The cluster environment: an MPI, parallel files and the solver libraries. `make cluster` creates
# it in .cluster/, adds an openpmd-api that has MPI, and builds alfven there.
name: alfven
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  # Build
  - cxx-compiler
  - c-compiler
  - cmake>=3.24
  - ninja
  # MPI and parallel files
  - mpich
  - mpi4py>=4.1
  - hdf5=*=mpi_mpich_*
  - adios2=*=mpi_mpich_*
  # What openpmd-api builds with
  - nlohmann_json
  - packaging
  - pybind11
  - setuptools
  - toml11
  # Solvers
  - petsc=*=real_*
  - petsc4py
  - mumps-mpi
  - scalapack
  - zoltan=*=mpi_mpich_*
