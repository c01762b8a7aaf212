#pragma once

#include <cstdint>

#include "core/timers.hpp"

namespace alfven::gyrokinetic {

namespace phase {
enum : std::uint8_t { linear_terms, bracket, fields, collisions, halos, transposes };
}  // namespace phase

inline Timers make_timers() {
  return Timers({"linear_terms", "bracket", "fields", "collisions", "halos", "transposes"});
}

}  // namespace alfven::gyrokinetic
