#include "models/gyrokinetic/step/faces.hpp"

namespace alfven::gyrokinetic {
namespace {

constexpr int h_field = 0, v_ghost_field = 1;
constexpr Index doubles_per_pack = Index{2} * lanes;

// Two tags for each label and axis, above the two of the fields' halo.
constexpr int first_tag(int label, int axis) { return 2 + 6 * label + 2 * axis; }

bool has_below(const Extent& extent) { return extent.first > 0; }
bool has_above(const Extent& extent) { return extent.first + extent.count < extent.total; }

}  // namespace

template <class Edge, class Ghost>
void Faces::add(const char* axis, const char* name, int tag, bool below, bool above,
                const Edge& edge, const Ghost& ghost) {
  for (const int side : {-1, 1}) {
    if (!(side < 0 ? below : above)) continue;
    const int peer = grid_.neighbour(axis, side);
    edges_.push_back({peer, side < 0 ? tag : tag + 1, edge(side), name});
    ghosts_.push_back({peer, side < 0 ? tag + 1 : tag, ghost(side)});
  }
}

Index Faces::offset(Plane plane) const {
  return tube_.stored(plane) * tube_.plane_size() * doubles_per_pack;
}

void Faces::add_z(int label, int species, int first_mu, int count) {
  const Extent& z = tube_.z;
  const Index plane = tube_.plane_size() * doubles_per_pack;
  const auto from = [&](int level) {
    return std::vector<Strip>{{h_field, offset({species, level, first_mu}), count * plane, z.ghosts,
                               tube_.mu.stored() * plane}};
  };
  add(
      "z", "z halo", first_tag(label, 0), true, true,
      [&](int side) { return from(side < 0 ? 0 : z.count - z.ghosts); },
      [&](int side) { return from(side < 0 ? -z.ghosts : z.count); });
}

void Faces::add_mu_and_v(int label, int species, std::span<const int> levels) {
  const Extent &mu = tube_.mu, &v = tube_.v;
  const auto planes_from = [&](int first) {
    std::vector<Strip> strips;
    for (const int z : levels) {
      const Index length = mu.ghosts * tube_.plane_size() * doubles_per_pack;
      strips.push_back({h_field, offset({species, z, first}), length});
    }
    return strips;
  };
  if (mu.ghosts > 0) {
    add(
        "mu", "mu halo", first_tag(label, 1), has_below(mu), has_above(mu),
        [&](int side) { return planes_from(side < 0 ? 0 : mu.count - mu.ghosts); },
        [&](int side) { return planes_from(side < 0 ? -mu.ghosts : mu.count); });
  }

  // Single lanes: the real and imaginary parts of two velocities, from every row.
  const auto lanes_at = [&](const auto& strip) {
    std::vector<Strip> strips;
    for (const int z : levels) {
      for (int value = 0; value < 4; ++value) strips.push_back(strip({species, z, 0}, value));
    }
    return strips;
  };
  const Index rows = mu.count * tube_.modes();
  const auto edge = [&](int side) {
    return lanes_at([&](Plane plane, int value) {
      const int point = (side < 0 ? 0 : v.count - 2) + value / 2;
      const Index lane =
          point / lanes * doubles_per_pack + Index{value % 2} * lanes + point % lanes;
      return Strip{h_field, offset(plane) + lane, 1, rows, tube_.packs() * doubles_per_pack};
    });
  };
  const auto ghost = [&](int side) {
    return lanes_at([&](Plane plane, int value) {
      const Index first = 8 * tube_.stored(plane) * tube_.modes() + (side < 0 ? 0 : 4);
      return Strip{v_ghost_field, first + value, 1, rows, 8};
    });
  };
  add("v", "v halo", first_tag(label, 2), has_below(v), has_above(v), edge, ghost);
}

}  // namespace alfven::gyrokinetic
