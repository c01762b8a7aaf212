// The unsplit wave propagation scheme: LeVeque, SIAM J. Numer. Anal. 33, 627 (1996); Langseth and
// LeVeque, J. Comput. Phys. 165, 126 (2000). With 1 + D the upwind step along an axis, the flux on
// a face across x is
//   nu_x [1 + (Dy + Dz) / 2 + Dy Dz / 3] f_upwind + (1 + Dy) (1 + Dz) |nu_x| (1 - |nu_x|) phi W
//   / 2.
#include <algorithm>

#include "models/hybrid_vlasov/step/neighbourhoods.hpp"
#include "models/hybrid_vlasov/step/translation.hpp"
#include "models/hybrid_vlasov/terms/reconstruction.hpp"

namespace alfven::hybrid_vlasov {
namespace {

// The cells that an update reads: lines of five along each axis, through the nine cells across it.
class Stencil {
 public:
  struct FiveCells {
    int axis;
    std::array<int, 2> across;  // offsets along the next two axes
    std::array<int, 5> cells;
  };

  explicit Stencil(const Space& space) {
    const std::vector<Point> offsets = wave_stencil(space).offsets;
    const Box near = space.offsets(1);
    for (int axis = 0; axis < 3; ++axis) {
      if (near.extent(axis) == 1) continue;
      near.with(axis, 0, 1).for_each([&](Point offset) {
        FiveCells& line = lines.emplace_back(
            FiveCells{axis, {offset[(axis + 1) % 3], offset[(axis + 2) % 3]}, {}});
        for (offset[axis] = -2; offset[axis] <= 2; ++offset[axis])
          line.cells[offset[axis] + 2] = int(std::ranges::find(offsets, offset) - offsets.begin());
      });
    }
  }

  std::vector<FiveCells> lines;
};

// The weight that D gives to the cell at this offset.
ALFVEN_INLINE Floats upwind_difference(Floats courant, int offset) {
  return offset == 0 ? -abs(courant) : max(courant * static_cast<float>(-offset), Floats{});
}

using FaceFluxes = std::array<std::array<Floats, 2>, 3>;  // [axis][low, high]

ALFVEN_INLINE FaceFluxes fluxes(const Stencil& stencil, const Block* const* blocks, int vector,
                                const std::array<Floats, 3>& courant) {
  FaceFluxes flux{};
  for (const auto& [axis, across, cells] : stencil.lines) {
    const Floats dy = upwind_difference(courant[(axis + 1) % 3], across[0]);
    const Floats dz = upwind_difference(courant[(axis + 2) % 3], across[1]);
    const float y = across[0] == 0 ? 1 : 0, z = across[1] == 0 ? 1 : 0;
    const Floats carried = y * z + 0.5F * (dy * z + y * dz) + (1.0F / 3) * dy * dz;
    if (!any_less(Floats{}, abs(carried))) continue;  // the line lies downwind

    std::array<Floats, 5> f;
    unrolled<5>([&](int i) { f[i] = blocks[cells[i]]->vectors[vector]; });
    std::array<Floats, 3> slope;
    unrolled<3>([&](int i) { slope[i] = central_slope(f[i], f[i + 1], f[i + 2]); });
    const Floats nu = courant[axis];
    const Floats correction = 0.5F * abs(nu) * (1 - abs(nu)) * (y + dy) * (z + dz);
    unrolled<2>([&](int side) {
      flux[axis][side] += nu * carried * (nu > 0 ? f[side + 1] : f[side + 2]) +
                          correction * (nu > 0 ? slope[side] : slope[side + 1]);
    });
  }
  return flux;
}

class WavePropagation final : public Translation {
 public:
  WavePropagation(const Setup& setup, Space& space, TaskGraph& tasks,
                  std::vector<Distribution>& copies)
      : setup_(setup),
        space_(space),
        tasks_(tasks),
        copies_(copies),
        stencil_(space),
        round_(space, tasks.comm(), wave_stencil(space)),
        advanced_(round_.targets.size()),
        carried_(round_.targets.size()) {}

  Carried run(int population, double dt) override {
    round_.with_distributions(space_, tasks_, population, copies_, [&](Index task, auto read) {
      carried_[task] = advance(setup_.populations[population], round_.targets[task]->number, read,
                               dt, advanced_[task]);
    });
    Carried all;
    for (Index task = 0; task < std::ssize(advanced_); ++task) {
      std::swap(round_.targets[task]->ions[population].f, advanced_[task]);
      all.add(carried_[task]);
    }
    return all;
  }

 private:
  [[gnu::flatten]] Carried advance(const Population& population, long number,
                                   std::span<const Distribution* const> read, double dt,
                                   Distribution& advanced) const {
    constexpr int most_cells = 81;
    std::array<Cursor, most_cells> cursors;
    std::array<const Block*, most_cells> blocks{};
    Key key = no_key;
    for (std::size_t i = 0; i < read.size(); ++i)
      key = std::min(key, (cursors[i] = Cursor(*read[i])).key());
    std::array<std::array<bool, 2>, 3> at_boundary{};
    for (int face = 0; face < 6; ++face) {
      at_boundary[face / 2][face % 2] =
          !space_.is_plasma(space_.neighbour(number, face / 2, 2 * (face % 2) - 1));
    }

    advanced.resize(read[0]->size());
    std::ranges::copy(read[0]->keys(), advanced.keys().begin());
    Block* to = advanced.blocks();
    Tally tally(population);
    for (Key next = no_key; key != no_key; key = std::exchange(next, no_key)) {
      for (std::size_t i = 0; i < read.size(); ++i) {
        const Block* block = cursors[i].take(key);
        blocks[i] = block != nullptr ? block : &empty_block;
        next = std::min(next, cursors[i].key());
      }
      Block block = *blocks[0];
      const bool stored = blocks[0] != &empty_block;
      for (int vector = 0; vector < 4 * parts; ++vector) {
        std::array<Floats, 3> courant{};
        unrolled<3>([&](int axis) {
          if (setup_.resolves(axis))
            courant[axis] =
                courant_number(population, key, vector, axis, dt / setup_.spacing[axis]);
        });
        const FaceFluxes flux = fluxes(stencil_, blocks.data(), vector, courant);
        unrolled<3>([&](int axis) {
          block.vectors[vector] += flux[axis][0] - flux[axis][1];
          if (at_boundary[axis][0]) tally.add(Budget::boundaries, key, vector, flux[axis][0]);
          if (at_boundary[axis][1]) tally.add(Budget::boundaries, key, vector, -flux[axis][1]);
        });
        if (!stored) tally.add(Budget::untranslated, key, vector, -block.vectors[vector]);
      }
      if (stored) *to++ = block;
    }
    return tally.carried();
  }

  const Setup& setup_;
  Space& space_;
  TaskGraph& tasks_;
  std::vector<Distribution>& copies_;
  Stencil stencil_;
  Neighbourhoods round_;
  std::vector<Distribution> advanced_;
  std::vector<Carried> carried_;
};

}  // namespace

std::unique_ptr<Translation> wave_propagation(const Setup& setup, Space& space, TaskGraph& tasks,
                                              std::vector<Distribution>& copies) {
  return std::make_unique<WavePropagation>(setup, space, tasks, copies);
}

}  // namespace alfven::hybrid_vlasov
