#include "solvers/poisson/multigrid.hpp"

#include <algorithm>
#include <cmath>

#include "solvers/poisson/coarsening.hpp"
#include "solvers/poisson/smoother.hpp"
#include "solvers/poisson/transfer.hpp"

namespace alfven::poisson {
namespace {

// Stages of smoothing before a coarse correction, and after it. Two make a sweep over all rows.
constexpr int smoothing = 4;

// A point smoother leaves the error rough along the long side of a stretched cell. So only the
// short side doubles, until the cell is nearly square.
Halving halving_for(double aspect) {
  constexpr double stretched = 1.4;
  return {aspect > stretched ? 0 : 1, aspect < 1 / stretched ? 0 : 1};
}

// The sum over rows of their nodes to a power.
double moment(const NodeMask& mask, Rows rows, int power) {
  double sum = 0;
  for (int y = rows.first; y < rows.last; ++y) sum += std::pow(mask.count(y), power);
  return sum;
}

// A level is gathered when its messages would cost more than its work, or a strip has too little.
bool stays_split(const NodeMask& mask, const std::vector<int>& bounds) {
  constexpr double least_nodes = 500;
  for (std::size_t rank = 0; rank + 1 < bounds.size(); ++rank) {
    const Rows strip{bounds[rank], bounds[rank + 1]};
    if (strip.last - strip.first < Layout::ghost_rows) return false;
    if (moment(mask, strip, 1) < least_nodes) return false;
  }
  return true;
}

double row_product(const Level& level, int y) {
  const float *b = level.fields[Level::right_side], *u = level.fields[Level::solution];
  Pack sums{};
  for (const Span span : level.layout.spans(y)) {
    const Index first = level.layout.at(span.first, y);
    for (Index i = first; i < first + span.size; i += lanes) sums += widen(b + i) * widen(u + i);
  }
  return sum(sums);
}

}  // namespace

Multigrid::Multigrid(const Communicator& comm, NodeMask mask, std::vector<int> bounds,
                     double aspect)
    : products_(comm, {bounds[comm.rank()], bounds[comm.rank() + 1]}) {
  using enum Layout::Kind;
  // A large coarsest level resolves more of the structures. Its factors may cost about a cycle.
  constexpr double most_direct_nodes = 4096;
  const double affordable = std::clamp(8 * moment(mask, {0, mask.ny}, 1), 1e5, 3e7);
  levels_.emplace_back(Layout(comm, mask, bounds, split), Halving{0, 0});
  for (bool last = false; !last;) {
    const Halving halving = halving_for(aspect);
    aspect = std::ldexp(aspect, halving.x - halving.y);
    mask = mask.coarser(halving);
    for (int& bound : bounds) bound = (bound + halving.y) >> halving.y;
    last = moment(mask, {0, mask.ny}, 1) <= most_direct_nodes &&
           moment(mask, {0, mask.ny}, 3) <= affordable;
    Layout::Kind kind = whole;
    if (levels_.back().layout.kind() == split) {
      kind = !last && stays_split(mask, bounds) ? split : gathering;
    }
    levels_.emplace_back(Layout(comm, mask, bounds, kind), halving);
  }
}

int Multigrid::gathering_level() const {
  return static_cast<int>(std::ranges::count_if(
      levels_, [](const Level& level) { return level.layout.kind() == Layout::Kind::split; }));
}

void Multigrid::update() {
  finest().share_stencil();
  for (int depth = 1; depth < levels(); ++depth) coarsen(levels_[depth - 1], levels_[depth]);
  coarsest_.factor(levels_.back());
}

double Multigrid::cycle(Shape shape) {
  visit(0, true, shape);
  return products_.total();
}

void Multigrid::visit(int depth, bool from_zero, Shape shape) {
  if (depth == levels() - 1) {
    coarsest_.solve(levels_.back());
    return;
  }
  Level& coarse = levels_[depth + 1];
  descend(depth, from_zero);
  coarse.layout.gather(coarse.fields[Level::right_side]);
  visit(depth + 1, true, shape);
  // The work stays bounded if visits double only where the nodes have fallen to a quarter.
  const bool quartered = coarse.halving.x == coarse.halving.y || depth % 2 == 1;
  if (shape == Shape::w && quartered && depth + 2 < levels()) visit(depth + 1, false, shape);
  coarse.layout.exchange(coarse.fields[Level::solution]);
  ascend(depth);
}

// Smooths the even rows and the odd rows in turn, finds the residual and restricts it.
void Multigrid::descend(int depth, bool from_zero) {
  Level &level = levels_[depth], &coarse = levels_[depth + 1];
  const auto stage = [&](int k, int y) {
    if (k == smoothing + 1) {
      restrict_residual(level, coarse, y, from_zero);
    } else if (k == smoothing) {
      find_residual(level, y);
    } else if (y % 2 == k % 2) {
      const Zero zero = k == 0 ? Zero::everywhere : Zero::this_row;
      relax_forward(level, y, from_zero && k < 2 ? zero : Zero::nowhere);
    }
  };
  if (!from_zero) level.layout.exchange(level.fields[Level::solution]);
  sweep(level.layout, smoothing + 2, stage, [&](int k) {
    level.layout.exchange(level.fields[k > smoothing ? Level::residual : Level::solution]);
  });
}

// Interpolates, and smooths in the opposite order.
void Multigrid::ascend(int depth) {
  Level &level = levels_[depth], &coarse = levels_[depth + 1];
  const auto stage = [&](int k, int y) {
    if (k == 0) {
      add_correction(level, coarse, y);
    } else if (y % 2 == k % 2) {
      relax_backward(level, y);
    }
    if (depth == 0 && k == smoothing) products_[y] = row_product(level, y);
  };
  sweep(level.layout, smoothing + 1, stage,
        [&](int /*k*/) { level.layout.exchange(level.fields[Level::solution]); });
}

}  // namespace alfven::poisson
