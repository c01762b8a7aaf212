#include "models/hybrid_vlasov/step/pencils.hpp"

#include <algorithm>
#include <map>

namespace alfven::hybrid_vlasov {
namespace {

// In a run this long, the middle goes ahead of the ends that wait for other ranks.
constexpr int long_run = 8 * reach;

Pencil pencil_of(const Space& space, int axis, std::span<Cell* const> cells) {
  Pencil pencil{{cells.begin(), cells.end()}, {}, {}, {}};
  for (int side = 0; side < 2; ++side) {
    long number = side == 0 ? cells.front()->number : cells.back()->number;
    for (int distance = 1; distance <= reach; ++distance) {
      // Only the surface of a boundary is a source. Deeper points repeat it.
      if (space.is_plasma(number)) number = space.neighbour(number, axis, side == 0 ? -1 : 1);
      if (distance == 1) pencil.at_boundary[side] = !space.is_plasma(number);
      const int slot = side == 0 ? reach - distance : reach + distance - 1;
      pencil.beyond[slot] = {space.stand_ins[number], Pencil::Beyond::live, 0};
    }
  }
  return pencil;
}

}  // namespace

std::vector<Pencil> cut_into_pencils(Space& space, int axis) {
  const auto is_own = [&](long number) { return space.is_plasma(number) && space.owns(number); };
  const auto is_remote = [&](const Pencil::Beyond& cell) { return !space.owns(cell.number); };
  std::vector<Pencil> pencils;
  for (const Cell& first : space.cells) {
    const int place = space.whole.point(first.number)[axis], count = space.whole.high[axis];
    if (first.kind != plasma) continue;
    if (is_own(space.neighbour(first.number, axis, -1))) {
      // A run begins here only if it goes all the way round.
      int own = 0;
      while (place == 0 && own < count && is_own(space.neighbour(first.number, axis, own))) ++own;
      if (own < count) continue;
    }
    std::vector<Cell*> run;
    for (long n = first.number; std::ssize(run) < count && is_own(n);
         n = space.neighbour(n, axis, 1)) {
      run.push_back(&space.cell(n));
    }
    std::span<Cell* const> middle = run;
    if (std::ssize(run) >= long_run) {
      const auto beyond = pencil_of(space, axis, run).beyond;
      if (std::any_of(beyond.begin(), beyond.begin() + reach, is_remote)) {
        pencils.push_back(pencil_of(space, axis, middle.first(reach)));
        middle = middle.subspan(reach);
      }
      if (std::any_of(beyond.begin() + reach, beyond.end(), is_remote)) {
        pencils.push_back(pencil_of(space, axis, middle.last(reach)));
        middle = middle.first(middle.size() - reach);
      }
    }
    pencils.push_back(pencil_of(space, axis, middle));
  }
  return pencils;
}

Pencils::Pencils(Space& space, const Communicator& comm, int axis)
    : pencils(cut_into_pencils(space, axis)), halo(comm, pencil_ends(space, pencils)) {
  std::map<long, int> snapshot_of;
  for (Pencil& pencil : pencils) {
    for (const Cell* cell : pencil.cells) halo.add_sends_of(cell->number, pencil.needs);
    for (Pencil::Beyond& cell : pencil.beyond) {
      if (!space.owns(cell.number)) {
        cell = {cell.number, Pencil::Beyond::copy, halo.copy_of(cell.number)};
        pencil.needs.push_back(cell.index);
      } else if (space.is_plasma(cell.number) &&
                 std::ranges::find(pencil.cells, cell.number, &Cell::number) ==
                     pencil.cells.end()) {
        const auto [entry, is_new] = snapshot_of.try_emplace(cell.number, std::ssize(snapshots));
        if (is_new) snapshots.push_back(&space.cell(cell.number));
        cell = {cell.number, Pencil::Beyond::snapshot, entry->second};
      }
    }
  }
}

}  // namespace alfven::hybrid_vlasov
