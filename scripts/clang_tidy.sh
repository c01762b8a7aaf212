#!/usr/bin/env bash
# Runs clang-tidy on the C++ sources, with the compile commands of the build folder given.
set -euo pipefail
build=${1:?usage: $0 BUILD_FOLDER}

# clang-tidy has no omp.h. gcc's sits among headers that clang cannot parse, so it is copied out,
# without the one attribute that clang does not know.
mkdir -p "$build/tidy"
sed 's/__malloc__ (omp_free)/__malloc__/' "$("${CXX:-c++}" -print-file-name=include/omp.h)" \
  > "$build/tidy/omp.h"
# Nor does it know the flags of gcc's scheduler.
sed 's/ -fsched[a-z-]*//g' "$build/compile_commands.json" > "$build/tidy/compile_commands.json"

find cpp cmake -name '*.cpp' -print0 | xargs -0 -n 1 -P "$(nproc)" \
  clang-tidy --quiet -p "$build/tidy" --extra-arg="-isystem$PWD/$build/tidy" \
  --extra-arg=-fno-caret-diagnostics
