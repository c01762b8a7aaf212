#include "models/gyrokinetic/pattern.hpp"

#include <span>

#include "core/python.hpp"
#include "parallel/forecast.hpp"

namespace alfven::gyrokinetic {
namespace {

// More slices hide more of the first one's wait, and cost more messages and barriers.
constexpr int slices_per_species = 8;

// With so many groups for each rank to take, the buffers for swapping them are small beside h, and
// an incomplete last round costs little.
constexpr int least_rounds = 6;

constexpr int h_field = 0, v_ghost_field = 1;
constexpr Index doubles_per_mode = sizeof(Potentials) / sizeof(double);

Pattern during_sweep(const char* name) { return {name, {"bracket", "linear_terms"}}; }
Pattern during_bracket() { return {"transpose", {"bracket"}}; }

// Sends `edge` to the neighbour on one side (-1 or 1) of an axis, and fills `ghosts` from it.
// Patterns that travel along one axis at the same time need different labels.
void add_side(Pattern& pattern, int peer, int label, int side, const Strip& edge,
              const Strip& ghosts) {
  pattern.send(peer, 2 * label + int{side > 0}, edge);
  pattern.receive(peer, 2 * label + int{side < 0}, ghosts);
}

// Both ends of the rank's range of z, which wraps around. from(z) is the strip that starts there.
template <class From>
Pattern z_halo(Pattern named, const Extent& z, const ProcessGrid& grid, int label,
               const From& from) {
  add_side(named, grid.along("z").neighbour(-1), label, -1, from(0), from(-z.ghosts));
  add_side(named, grid.along("z").neighbour(1), label, 1, from(z.count - z.ghosts), from(z.count));
  return named;
}

// The halos of h. Neighbours along one axis have the same slices, so they agree on the labels.
struct Faces {
  const Tube& tube;
  const ProcessGrid& grid;
  Index width, velocities;
  Index row = 2 * width * ((tube.v.count + velocities - 1) / velocities),
        plane = row * tube.modes();

  // For a group's planes in mu.
  Pattern z(int label, const Group& group) const {
    return z_halo(during_sweep("z halo"), tube.z, grid, label, [&](int level) {
      const Index first = tube.stored({group.species, level, group.first_mu}) * plane;
      return Strip{h_field, first, group.count * plane, {tube.z.ghosts, tube.mu.stored() * plane}};
    });
  }

  // For all planes of one species at these levels of z.
  std::vector<Pattern> mu_and_v(int label, int species, std::span<const int> levels) const {
    const Extent &mu = tube.mu, &v = tube.v;
    const Index rows = mu.count * tube.modes();
    std::vector halos{during_sweep("mu halo"), during_sweep("v halo")};
    for (const int side : {-1, 1}) {
      const auto has_neighbour = [side](const Extent& extent) {
        return side < 0 ? extent.first > 0 : extent.first + extent.count < extent.total;
      };
      const int mu_peer = grid.along("mu").neighbour(side),
                v_peer = grid.along("v").neighbour(side);
      for (const int z : levels) {
        const auto planes = [&](int first) {
          return Strip{h_field, tube.stored({species, z, first}) * plane, mu.ghosts * plane};
        };
        if (has_neighbour(mu)) {
          add_side(halos[0], mu_peer, label, side, planes(side < 0 ? 0 : mu.count - mu.ghosts),
                   planes(side < 0 ? -mu.ghosts : mu.count));
        }
        // Two velocities of every row, each a real and an imaginary lane. A row has four ghosts.
        const Index first = tube.stored({species, z, 0});
        for (int i = 0; i < 2 && has_neighbour(v); ++i) {
          const Index point = (side < 0 ? 0 : v.count - 2) + i, ghost = (side < 0 ? 0 : 2) + i;
          const Index lane = point / width * 2 * width + point % width;
          add_side(halos[1], v_peer, label, side,
                   {h_field, first * plane + lane, 1, {rows, row}, {2, width}},
                   {v_ghost_field, 8 * first * tube.modes() + 2 * ghost, 1, {rows, 8}, {2, 1}});
        }
      }
    }
    return halos;
  }
};

Index vectors_in_row(const Tube& tube, Width width) {
  return (tube.v.count + width.velocities - 1) / width.velocities;
}

// The way out also carries the potentials, and each row has two derivatives there.
TransposeLayout line_transpose(const Tube& tube, const ProcessGrid& grid, int planes, Width width,
                               bool out) {
  return {during_bracket(),
          grid.along("xy"),
          {tube.ky.total, out ? 2 : 1},
          {tube.x_points / 2, 2},
          2 * (planes * vectors_in_row(tube, width) + Index{out}) * width.doubles};
}

}  // namespace

SweepPattern::SweepPattern(const Tube& tube, const ProcessGrid& grid, int largest_group,
                           Width width) {
  const Faces faces{tube, grid, width.doubles, width.velocities};
  const int first_mu = tube.first_advanced_mu(), planes = tube.mu.count - first_mu;
  const int per_level = (planes + largest_group - 1) / largest_group;
  const int size = (planes + per_level - 1) / per_level;
  const auto add_group = [&](int s, int z, int mu) {
    groups.push_back({s, z, mu, std::min(size, tube.mu.count - mu)});
  };
  const auto label = [&] { return 1 + static_cast<int>(slices.size()); };  // 0 is the fields'
  const auto end_slice = [&](std::vector<Pattern> halos) {
    std::erase_if(halos, [](const Pattern& halo) { return halo.sends.empty(); });
    const Index first = slices.empty() ? 0 : slices.back().first + slices.back().count;
    slices.push_back({first, std::ssize(groups) - first, std::move(halos)});
  };

  std::vector<int> interior, ends;
  for (int z = 0; z < tube.z.count; ++z) {
    (z < tube.z.ghosts || z >= tube.z.count - tube.z.ghosts ? ends : interior).push_back(z);
  }

  // First the levels that need nothing from the neighbours in z.
  const bool across = tube.mu.ghosts > 0 || tube.v.is_split();
  const int levels = static_cast<int>(interior.size());
  const int parts = std::min(levels, across ? slices_per_species : 1);
  for (int s = 0; s < tube.species_count(); ++s) {
    for (int part = 0; part < parts; ++part) {
      const Extent share = Extent::share(levels, parts, part);
      const auto some = std::span(interior).subspan(share.first, share.count);
      for (const int z : some) {
        for (int mu = first_mu; mu < tube.mu.count; mu += size) add_group(s, z, mu);
      }
      if (across) end_slice(faces.mu_and_v(label(), s, some));
    }
  }
  if (!across && levels > 0) end_slice({});

  // Then those that do, pipelined in mu. Ranks along z differ in their interior, and ranks along mu
  // in their groups, so each axis counts its own labels.
  const int first_end = label();
  for (int s = 0, z_label = 1; s < tube.species_count() && !ends.empty(); ++s) {
    for (int mu = first_mu; mu < tube.mu.count; mu += size) {
      for (const int z : ends) add_group(s, z, mu);
      std::vector<Pattern> halos;
      if (mu == first_mu) halos = faces.mu_and_v(first_end + s, s, ends);
      halos.push_back(faces.z(z_label++, groups.back()));
      end_slice(std::move(halos));
    }
  }
}

Pattern field_halo(const Tube& tube, const ProcessGrid& grid) {
  const auto add = [&](Pattern pattern, int field, Index level) {
    return z_halo(std::move(pattern), tube.z, grid, 0, [&](int z) {
      return Strip{field, tube.stored_z(z) * level, tube.z.ghosts * level};
    });
  };
  return add(add({"field halo"}, 0, tube.modes() * doubles_per_mode), 1,
             tube.compressible ? 2 * tube.modes() : 0);
}

bool swaps_planes(Index groups, int ranks) { return groups >= Index{least_rounds} * ranks; }

PlaneSwaps::PlaneSwaps(const Tube& tube, const ProcessGrid& grid, std::span<const Group> groups,
                       Width width)
    : groups_(groups), takers_(grid.along("xy").size), own_(tube.ky) {
  const RankLine line = grid.along("xy");
  const Index potentials = Index{2} * width.doubles * tube.nkx;
  const Index row = potentials * vectors_in_row(tube, width);
  for (Index round = 0; round * takers_ < std::ssize(groups); ++round) {
    const auto taken = groups_of(round);
    Pattern rows = during_bracket();
    const auto with_each_peer = [&](const auto& give, const auto& take) {
      for (int part = 0; part < line.size; ++part) {
        if (part == line.coordinate) continue;
        if (part < std::ssize(taken)) give(line.rank_at(part), part);
        if (line.coordinate < std::ssize(taken)) {
          take(line.rank_at(part), Extent::share(own_.total, line.size, part));
        }
      }
    };
    with_each_peer(
        [&](int peer, int part) {
          const Index plane = own_.count * row;
          rows.send(peer, 0,
                    {0, tube.stored(taken[part].plane(0)) * plane, taken[part].count * plane});
        },
        [&](int peer, const Extent& theirs) {
          const Index ky = taken[line.coordinate].count * row;
          rows.receive(peer, 0, {1, guests_before(theirs) * ky, theirs.count * ky});
        });
    back.push_back(rows.reversed());
    with_each_peer(
        [&](int peer, int part) {
          rows.send(peer, 1, {2, part * (own_.count * potentials), own_.count * potentials});
        },
        [&](int peer, const Extent& theirs) {
          rows.receive(peer, 1, {3, theirs.first * potentials, theirs.count * potentials});
        });
    out.push_back(std::move(rows));
  }
}

LineTransposes::LineTransposes(const Tube& tube, const ProcessGrid& grid,
                               const std::vector<Group>& groups, Width width)
    : out(line_transpose(tube, grid, groups.front().count, width, true)),
      back(line_transpose(tube, grid, groups.front().count, width, false)) {}

CollisionShare collision_share(int z, int ky, int parts, int part) {
  const auto most = [&](int along_ky) {
    const int along_z = parts / along_ky;
    return Index{(z + along_z - 1) / along_z} * ((ky + along_ky - 1) / along_ky);
  };
  int best = 1;
  for (int along_ky = 2; along_ky <= std::min(parts, ky); ++along_ky) {
    if (parts % along_ky == 0 && most(along_ky) < most(best)) best = along_ky;
  }
  return {Extent::share(z, parts / best, part / best), Extent::share(ky, best, part % best)};
}

Pattern collision_transpose(const Tube& tube, int all_species, const ProcessGrid& grid, int width) {
  constexpr int label = 0;  // no halo is under way at the same time
  const int parts = grid.along("v").size * grid.along("mu").size * grid.along("species").size;
  const auto row_of = [&](int count) { return Index{2} * width * ((count + width - 1) / width); };
  const auto lane_of = [&](int v) { return Index{v} / width * 2 * width + v % width; };
  // Calls strips(v, length, shift) for each run of a rank's velocities that lies in one vector, on
  // both sides. The real parts go first, and the imaginary ones are `width` further on.
  const auto for_each_run = [&](const Extent& own, const auto& strips) {
    for (int v = 0, length = 0; v < own.count; v += length) {
      length = std::min({own.count - v, width - v % width, width - (own.first + v) % width});
      for (const int shift : {0, width}) strips(v, length, shift);
    }
  };
  const auto part_of = [](const ProcessGrid& of) {
    const RankLine v = of.along("v"), mu = of.along("mu");
    return v.coordinate + v.size * (mu.coordinate + mu.size * of.along("species").coordinate);
  };
  const CollisionShare mine = collision_share(tube.z.count, tube.ky.count, parts, part_of(grid));

  Pattern pattern{"collision transpose"};
  for (int part = 0; part < parts; ++part) {
    ProcessGrid peer = grid;
    for (int rest = part; const char* axis : {"v", "mu", "species"}) {
      peer.rank = peer.along(axis).rank_at(rest % grid.along(axis).size);
      rest /= grid.along(axis).size;
    }
    const auto [z, ky] = collision_share(tube.z.count, tube.ky.count, parts, part);
    const Index row = row_of(tube.v.count), plane = row * tube.modes();
    for (int s = 0; s < tube.species_count(); ++s) {
      const Index first = tube.stored({s, z.first, 0}) * plane + ky.first * (tube.nkx * row);
      for_each_run(tube.v, [&](int v, int length, int shift) {
        pattern.send(peer.rank, label,
                     {0,
                      first + lane_of(v) + shift,
                      length,
                      {Index{ky.count} * tube.nkx, row},
                      {tube.mu.count, plane},
                      {z.count, tube.mu.stored() * plane}});
      });
    }
    const Extent vs = peer.along("v").extent(tube.v.total),
                 mu = peer.along("mu").extent(tube.mu.total);
    const Extent species = peer.along("species").extent(all_species);
    const Index modes = Index{mine.ky.count} * tube.nkx, whole_row = row_of(vs.total);
    const Index level = mu.total * modes * whole_row;
    for (Index s = species.first; s < species.first + species.count; ++s) {
      const Index first = s * mine.z.count * level + mu.first * modes * whole_row;
      for_each_run(vs, [&](int v, int length, int shift) {
        pattern.receive(peer.rank, label,
                        {1,
                         first + lane_of(vs.first + v) + shift,
                         length,
                         {modes, whole_row},
                         {mu.count, modes * whole_row},
                         {mine.z.count, level}});
      });
    }
  }
  return pattern;
}

namespace {

void forecast_bracket(Forecast& to, const Tube& tube, const std::vector<Group>& groups,
                      Width width) {
  if (!swaps_planes(std::ssize(groups), to.grid.along("xy").size)) {
    const LineTransposes lines(tube, to.grid, groups, width);
    to.add(lines.out.packed(0), double(groups.size()));
    to.add(lines.back.packed(0).reversed(), double(groups.size()));
    return;
  }
  const PlaneSwaps swaps(tube, to.grid, groups, width);
  std::map<std::pair<int, Index>, double> by_peer_and_size;
  for (const auto* way : {&swaps.out, &swaps.back}) {
    for (const Pattern& round : *way) {
      for (const Message& message : round.sends) ++by_peer_and_size[{message.peer, message.values}];
    }
  }
  for (const auto& [kind, number] : by_peer_and_size) {
    to.add(during_bracket(), to.grid.rank, kind.first, number,
           double(sizeof(double) * kind.second));
  }
}

// A linear run has a solver for each ky, which divides a step into its own substeps.
StepPattern step_pattern(const ProcessGrid::Axes& axes, const std::map<std::string, int>& shape,
                         int z_ghosts, int mu_ghosts, int x_points, int largest_group, int width,
                         bool single_precision, bool skips_axis, bool nonlinear, bool compressible,
                         bool collides, const std::vector<int>& substeps,
                         const std::vector<int>& twists) {
  const auto forecast = [=](Forecast& to) {
    const auto own = [&](const char* axis, int ghosts = 0) {
      return to.grid.along(axis).extent(shape.at(axis), ghosts);
    };
    const Extent rows = to.grid.along("xy").extent(shape.at("ky"));
    Tube tube(Setup{});
    tube.ky = nonlinear ? rows : Extent{rows.total, rows.first, 1};
    tube.z = own("z", z_ghosts);
    tube.mu = own("mu", mu_ghosts);
    tube.v = own("v");
    tube.species.resize(own("species").count);
    tube.nkx = shape.at("kx");
    tube.x_points = x_points;
    tube.compressible = compressible;
    tube.skips_axis = skips_axis;
    const Width vector{width, single_precision ? 2 * width : width};

    double steps = nonlinear ? 1 : 0;
    for (int ky = rows.first; ky < rows.first + rows.count && !nonlinear; ++ky) {
      const int chains = twists[ky] == 0 ? tube.nkx : std::min(std::abs(twists[ky]), tube.nkx);
      to.reduce("reduction", chains + 3, substeps[ky], {"z"});
      steps += substeps[ky];
    }
    const SweepPattern sweep(tube, to.grid, largest_group, vector);
    for (const SweepPattern::Slice& slice : sweep.slices) {
      for (const Pattern& halo : slice.halos) to.add(halo, steps);
    }
    if (nonlinear) {
      forecast_bracket(to, tube, sweep.groups, vector);
      to.reduce("reduction", 2);
    }
    to.add(field_halo(tube, to.grid), steps);
    if (collides) {
      const Pattern out = collision_transpose(tube, shape.at("species"), to.grid, width);
      to.add(out, steps);
      to.add(out.reversed(), steps);
    }
    const double points = double(tube.z.count * tube.modes());
    for (const auto& [name, values] :
         {std::pair("field sum", 4), {"screening", 2}, {"charge sum", 3}}) {
      to.reduce(name, values * points, steps, {"v", "mu", "species"});
    }
    for (const char* name : {"field sum", "screening"}) {
      if (compressible) to.reduce(name, 2 * points, steps, {"v", "mu", "species"});
    }
    if (rows.first == 0) to.reduce("zonal sum", 2 * tube.nkx, nonlinear ? 1 : substeps[0], {"z"});
  };
  return {axes, forecast};
}

}  // namespace

void bind_pattern(nanobind::module_& m) {
  using nanobind::literals::operator""_a;
  m.def(
      "collision_share",
      [](int z, int ky, int parts, int part) {
        const CollisionShare share = collision_share(z, ky, parts, part);
        return std::array{std::pair(share.z.first, share.z.count),
                          std::pair(share.ky.first, share.ky.count)};
      },
      "z"_a, "ky"_a, "parts"_a, "part"_a, "The first point and the count, in z and in ky.");
  m.def("swaps_planes", swaps_planes, "groups"_a, "ranks"_a,
        "Whether ranks that split ky swap whole groups of planes for the bracket.");
  m.def("step_pattern", step_pattern, "axes"_a, "shape"_a, "z_ghosts"_a, "mu_ghosts"_a,
        "x_points"_a, "largest_group"_a, "width"_a, "single_precision"_a, "skips_axis"_a,
        "nonlinear"_a, "compressible"_a, "collides"_a, "substeps"_a, "twists"_a,
        "The messages of one sweep, one solve for the fields, and each sum, in every substep.");
}

}  // namespace alfven::gyrokinetic
