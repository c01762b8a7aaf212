#include "models/full_wave/pattern.hpp"

#include "core/python.hpp"
#include "parallel/forecast.hpp"

namespace alfven::full_wave {
namespace {

// Each of `groups` sets of ranks has a mesh of its own. A rank sends only points that it owns, so
// the patches' global boxes and their counts of components give the sizes.
StepPattern step_pattern(int dimensions, int depth, const Subdomain::Cuts& cuts,
                         std::array<bool, 3> periodic, int groups,
                         const std::vector<std::pair<Box, int>>& patches) {
  Subdomain box = subdomain_of(dimensions, depth, cuts, periodic, 0);
  const auto forecast = [=](Forecast& to) mutable {
    const RankLine group = to.grid.along("boxes");
    box.move_to(group.coordinate);
    const Box owned{box.first(), box.first() + box.cells().high};
    std::vector<Storage> held;
    for (const auto& [cells, components] : patches) {
      if (overlap(cells, owned).size() > 0) held.push_back({0, cells, 0, {}, {components, 0}});
    }
    Pattern halo = halo_pattern(box, owned, held);
    for (Message& message : halo.sends) message.peer = group.rank_at(message.peer);
    to.add(halo);
  };
  return {{{"boxes", box.ranks()}, {"groups", groups}}, forecast};
}

}  // namespace

void bind_pattern(nanobind::module_& m) {
  using nanobind::literals::operator""_a;
  m.def("step_pattern", step_pattern, "dimensions"_a, "depth"_a, "cuts"_a, "periodic"_a, "groups"_a,
        "patches"_a, "The messages of one pass.");
}

}  // namespace alfven::full_wave
