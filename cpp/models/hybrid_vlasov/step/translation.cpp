// Parabolic remaps along z, x and y in turn, in place. The 64 values of a block are 64 independent
// lines, so nothing is transposed.
#include "models/hybrid_vlasov/step/translation.hpp"

#include <algorithm>
#include <bit>

#include "core/array.hpp"
#include "models/hybrid_vlasov/step/pencils.hpp"
#include "models/hybrid_vlasov/terms/reconstruction.hpp"

namespace alfven::hybrid_vlasov {
namespace {

// One block of each cell of a pencil, from index -reach on.
struct BlockLine {
  const Block** read;  // the empty block where a cell lacks it
  Block** write;       // null there
  int length;
  std::array<bool, 2> at_boundary;
};

// What leaves a cell downwind, as a linear form in its parabola.
class Outflow {
 public:
  ALFVEN_INLINE explicit Outflow(Floats courant) : forward(courant > 0), share_(abs(courant)) {
    const Floats near = share_ * (1 - share_) * (1 - share_), far = share_ * share_ * (1 - share_);
    by_left_ = forward ? far : -near;
    by_right_ = forward ? near : -far;
  }

  ALFVEN_INLINE Floats operator()(Floats mean, const Parabola& p) const {
    return share_ * mean + by_left_ * p.left + by_right_ * p.right;
  }

  Ints forward;

 private:
  Floats share_, by_left_, by_right_;
};

// Advances one vector of cells `first` to `end`.
ALFVEN_INLINE void remap(const BlockLine& line, Key key, int vector, int first, int end,
                         Floats courant, Tally& tally) {
  const Outflow outflow(courant);
  const auto at = [&](int i) { return line.read[i]->vectors[vector]; };
  Floats before = at(first - 2), mean = at(first - 1), after = at(first);
  Floats left_face = Parabola::face(at(first - 3), before, mean, after);
  // Returns what leaves cell i, and moves on.
  const auto leaving = [&](int i) {
    const Floats further = at(i + 2), right_face = Parabola::face(before, mean, after, further);
    const Floats result = outflow(mean, Parabola(before, mean, after, left_face, right_face));
    left_face = right_face;
    before = std::exchange(mean, std::exchange(after, further));
    return result;
  };
  Floats below = leaving(first - 1), here = leaving(first);
  if (first == 0 && line.at_boundary[0])
    tally.add(Budget::boundaries, key, vector, outflow.forward ? below : -here);
  for (int i = first; i < end; ++i) {
    const Floats old = before, above = leaving(i + 1);
    const Floats value = max(old - here, Floats{}) + (outflow.forward ? below : above);
    if (line.write[i] != nullptr) [[likely]] {
      line.write[i]->vectors[vector] = value;
      __builtin_prefetch(&line.write[i][1].vectors[vector], 1, 2);
    } else {
      tally.add(Budget::untranslated, key, vector, -value);
    }
    below = std::exchange(here, above);
  }
  if (end == line.length && line.at_boundary[1])
    tally.add(Budget::boundaries, key, vector, outflow.forward ? -below : here);
}

// Calls visit(first, end) for the stretches of cells that the block is in or can enter. They are
// far enough apart not to read each other.
template <class Visit>
ALFVEN_INLINE void for_each_stretch(const BlockLine& line, const Visit& visit) {
  const auto has = [&](int i) { return line.read[i] != &empty_block; };
  for (int i = -1; i <= line.length; ++i) {
    if (!has(i)) continue;
    const int first = std::max(i - 1, 0);
    int last = i;
    for (; i <= line.length && i - last <= reach + 1; ++i) last = has(i) ? i : last;
    visit(first, std::min(last + 2, line.length));
    --i;
  }
}

class SemiLagrangian final : public Translation {
 public:
  SemiLagrangian(const Setup& setup, Space& space, TaskGraph& tasks,
                 std::vector<Distribution>& copies)
      : setup_(setup), space_(space), tasks_(tasks), copies_(copies) {
    constexpr Index fewest_tasks = 32, most_slices = 8;
    for (const int axis : {2, 0, 1}) {
      if (!setup.resolves(axis)) continue;
      Sweep& sweep = sweeps_.emplace_back(Sweep{axis, Pencils(space, tasks.comm(), axis), 0, {}});
      const Index count = std::max(std::ssize(sweep.lines.pencils), Index{1});
      sweep.slices = static_cast<int>(std::clamp(fewest_tasks / count, Index{1}, most_slices));
      for (const Pencil& pencil : sweep.lines.pencils)
        sweep.needs.insert(sweep.needs.end(), sweep.slices, pencil.needs);
    }
  }

  Carried run(int population, double dt) override {
    Carried all;
    for (Sweep& sweep : sweeps_) {
      Pencils& lines = sweep.lines;
      if (copies_.size() < lines.halo.wanted().size()) copies_.resize(lines.halo.wanted().size());
      if (snapshots_.size() < lines.snapshots.size()) snapshots_.resize(lines.snapshots.size());
      tasks_.run(std::ssize(lines.snapshots),
                 [&](Index i) { snapshots_[i].assign(lines.snapshots[i]->ions[population].f); });
      carried_.assign(sweep.needs.size(), {});
      lines.halo.run(
          tasks_, [&](long number) { return space_.cell(number).ions[population].f.bytes(); },
          [&](int copy, std::size_t size) { return copies_[copy].room_for(size); }, sweep.needs,
          [&](Index task) { carried_[task] = translate(sweep, task, population, dt); });
      for (const Carried& part : carried_) all.add(part);
    }
    return all;
  }

 private:
  // With few pencils, each is sliced in velocity so that the threads have enough tasks.
  struct Sweep {
    int axis;
    Pencils lines;
    int slices;
    std::vector<std::vector<int>> needs;
  };

  const Distribution& distribution(const Pencil::Beyond& cell, int population) {
    if (cell.where == Pencil::Beyond::live) return space_.cell(cell.number).ions[population].f;
    return cell.where == Pencil::Beyond::copy ? copies_[cell.index] : snapshots_[cell.index];
  }

  [[gnu::flatten]] Carried translate(const Sweep& sweep, Index task, int s, double dt) {
    const Pencil& pencil = sweep.lines.pencils[task / sweep.slices];
    const int length = static_cast<int>(pencil.cells.size()), all = length + 2 * reach;
    const auto keys = pencil.cells[length / 2]->ions[s].f.keys();
    const auto slice_start = [&](Index slice) {
      if (slice == 0) return Key{0};
      return slice == sweep.slices || keys.empty() ? no_key
                                                   : keys[keys.size() * slice / sweep.slices];
    };
    const Key first_key = slice_start(task % sweep.slices),
              end_key = slice_start(task % sweep.slices + 1);

    thread_local std::vector<Cursor> cursor_storage;
    cursor_storage.resize(all);
    Cursor* cursors = cursor_storage.data();
    Key key = no_key;
    for (int i = 0; i < all; ++i) {
      const bool own = i >= reach && i < reach + length;
      cursors[i] = Cursor(own ? pencil.cells[i - reach]->ions[s].f
                              : distribution(pencil.beyond[i < reach ? i : i - length], s),
                          first_key);
      key = std::min(key, cursors[i].key());
    }
    const BlockLine line{thread_scratch<const Block*, Cursor>(std::bit_ceil(unsigned(all))) + reach,
                         thread_scratch<Block*, Tally>(std::bit_ceil(unsigned(all))) + reach,
                         length, pencil.at_boundary};
    Tally tally(setup_.populations[s]);
    std::array<Block, reach> held;
    for (int done = 1; key < end_key; ++done) {
      Key next = no_key;
      for (int i = 0; i < all; ++i) {
        const Block* block = cursors[i].take(key);
        line.read[i - reach] = block != nullptr ? block : &empty_block;
        line.write[i - reach] = const_cast<Block*>(block);  // only the pencil's own are written
        next = std::min(next, cursors[i].key());
      }
      // The cells above may be the pencil's own, which will have changed by the time they are read.
      for (int i = 0; i < reach; ++i) {
        const Block*& above = line.read[length + i];
        if (above != &empty_block && pencil.beyond[reach + i].where == Pencil::Beyond::live)
          above = &(held[i] = *above);
      }
      for_each_stretch(line, [&](int first, int end) {
        for (int vector = 0; vector < 4 * parts; ++vector) {
          const Floats courant = courant_number(setup_.populations[s], key, vector, sweep.axis,
                                                dt / setup_.spacing[sweep.axis]);
          remap(line, key, vector, first, end, courant, tally);
        }
      });
      key = next;
      if (done % 16 == 0) tasks_.progress();
    }
    return tally.carried();
  }

  const Setup& setup_;
  Space& space_;
  TaskGraph& tasks_;
  std::vector<Distribution>& copies_;
  std::vector<Sweep> sweeps_;
  std::vector<Distribution> snapshots_;
  std::vector<Carried> carried_;
};

}  // namespace

std::unique_ptr<Translation> semi_lagrangian_translation(const Setup& setup, Space& space,
                                                         TaskGraph& tasks,
                                                         std::vector<Distribution>& copies) {
  return std::make_unique<SemiLagrangian>(setup, space, tasks, copies);
}

}  // namespace alfven::hybrid_vlasov
