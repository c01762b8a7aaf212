# Each file in the gyrokinetic terms/linear/ is a term of the equation, whose class has the file's
# name in CamelCase. This writes their sum, so that no list can leave one out.
set(folder models/gyrokinetic/terms/linear)
file(GLOB term_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/cpp/${folder} cpp/${folder}/*.hpp)
foreach(file IN LISTS term_files)
  string(APPEND term_includes "#include \"${folder}/${file}\"\n")
  cmake_path(GET file STEM stem)
  string(REPLACE "_" ";" words ${stem})
  set(class "")
  foreach(word IN LISTS words)
    string(SUBSTRING ${word} 0 1 initial)
    string(SUBSTRING ${word} 1 -1 rest)
    string(TOUPPER ${initial} initial)
    string(APPEND class ${initial}${rest})
  endforeach()
  list(APPEND term_classes ${class})
endforeach()
list(JOIN term_classes ", " term_classes)
file(CONFIGURE OUTPUT generated/gyrokinetic_terms.hpp CONTENT [[
// Written by cmake/terms.cmake.
#pragma once

#include "models/gyrokinetic/terms/sum.hpp"
@term_includes@
namespace alfven::gyrokinetic {
using LinearTerms = Sum<@term_classes@>;
}
]] @ONLY)
