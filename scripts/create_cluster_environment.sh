#!/usr/bin/env bash
# Creates the environment of environment.yml in the folder given, with an openpmd-api that has MPI.
set -euo pipefail
prefix=$(realpath -m "${1:?usage: $0 FOLDER}")
cd "$(dirname "$0")/.."

if command -v micromamba > /dev/null; then
  micromamba create --yes --quiet --prefix "$prefix" --file environment.yml
elif command -v conda > /dev/null; then
  conda env update --quiet --prefix "$prefix" --file environment.yml
else
  echo "The cluster environment needs micromamba or conda on PATH." >&2
  exit 1
fi
export PATH="$prefix/bin:$PATH" CMAKE_PREFIX_PATH="$prefix"

# openpmd-api's wheels have no MPI, so it is built here, once for each set of libraries. It only
# passes buffers on to HDF5 and ADIOS2, so -O0 costs no speed and saves most of the build time.
openpmd='openpmd-api>=0.17,<0.18'
libraries=$(cd "$prefix/conda-meta" && echo adios2-* hdf5-* mpich-* python-3* gxx_impl*)
key=$(echo "$openpmd $libraries" | sha256sum | cut -c1-16)
wheels="${XDG_CACHE_HOME:-$HOME/.cache}/alfven/openpmd-api-$key"
if ! compgen -G "$wheels/*.whl" > /dev/null; then
  echo "Building openpmd-api with MPI into $wheels. This takes a few minutes."
  openPMD_USE_MPI=ON \
    openPMD_CMAKE_openPMD_USE_HDF5=ON \
    openPMD_CMAKE_openPMD_USE_ADIOS2=ON \
    openPMD_CMAKE_openPMD_SUPERBUILD=OFF \
    openPMD_CMAKE_CMAKE_CXX_FLAGS_RELEASE='-O0 -DNDEBUG' \
    CMAKE_INTERPROCEDURAL_OPTIMIZATION=OFF \
    python -m pip wheel --quiet --no-deps --no-build-isolation --no-cache-dir \
    --no-binary openpmd-api --wheel-dir "$wheels" "$openpmd"
fi
python -m pip install --quiet --no-deps --force-reinstall "$wheels"/*.whl
python -c 'import openpmd_api; assert openpmd_api.variants["mpi"], "openpmd-api lacks MPI"'
