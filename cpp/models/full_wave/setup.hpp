// The constants of one rank's run. Places are local: its mesh runs from 0, and includes its halos.
#pragma once

#include <tuple>
#include <vector>

#include "core/fields.hpp"
#include "models/full_wave/terms/components.hpp"
#include "parallel/subdomain.hpp"

namespace alfven::full_wave {

struct Setup {
  int dimensions;
  Waves waves;
  bool single, time_centred, on_nodes;
  std::array<double, 3> courant;
  Box cells, owned;
  Box plasma, hot;  // of the two currents, with a node to spare on each low side
  std::vector<std::tuple<Box, int, std::vector<double>, std::vector<double>>> layers;
  Box mapped;
  int maps;                      // frequencies at which the fields are summed
  int depth;                     // steps in a pass; halos are deeper
  Point tile;                    // in vectors and rows
  Subdomain::Cuts cuts;          // the global points at which ranks meet
  std::array<bool, 3> periodic;  // by axis
  bool overlap;                  // of the halos' travel with the next pass
  ALFVEN_FIELDS(dimensions, waves, single, time_centred, on_nodes, courant, cells, owned, plasma,
                hot, layers, mapped, maps, depth, tile, cuts, periodic, overlap)
};

}  // namespace alfven::full_wave
