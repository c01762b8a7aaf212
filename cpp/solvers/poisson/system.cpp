#include "solvers/poisson/system.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "solvers/poisson/sweep.hpp"

namespace alfven::poisson {
namespace {

// body(y, x, place, count) for the part of each span that lies within a caller's array.
template <class T, class Body>
void for_each_run(const Layout& layout, const Strip<T>& strip, const Body& body) {
  for_each_row(layout, strip.rows, [&](int y) {
    for (const Span span : layout.spans(y)) {
      body(y, span.first, layout.at(span.first, y), std::min(span.size, strip.width - span.first));
    }
  });
}

// The bits of a cell's coefficient, or none in the hole. Loops over these vectorise.
ALFVEN_INLINE std::uint64_t bits_outside(double value, const bool* hole) {
  const std::uint64_t in_hole = *reinterpret_cast<const std::uint8_t*>(hole);
  return std::bit_cast<std::uint64_t>(value) & (in_hole - 1);
}

}  // namespace

System::System(const Communicator& comm, const Layout& layout, Element element,
               Strip<const bool> unknown, std::span<const FixedNode> fixed)
    : comm_(comm),
      layout_(layout),
      element_(element),
      epsilon_(layout.size()),
      unknowns_(layout.size()) {
  for_each_run(layout, unknown, [&](int y, int x, Index place, int count) {
    std::copy_n(reinterpret_cast<const std::uint8_t*>(unknown.row(y)) + x, count,
                &unknowns_[place]);
  });
  layout.exchange(unknowns_.data());
  for (const FixedNode node : fixed) held_.push_back({layout.at(node.x, node.y), node.conductor});
}

bool System::set_coefficient(Strip<const double> coefficient, Strip<const bool> hole) {
  // As whole numbers, positive doubles keep their order, and negative ones and NaN lie above them.
  constexpr auto least = std::bit_cast<std::uint64_t>(std::numeric_limits<double>::min());
  constexpr auto infinity = std::bit_cast<std::uint64_t>(std::numeric_limits<double>::infinity());
  std::vector<std::uint64_t> tops(coefficient.rows.last - coefficient.rows.first + 1);
  for_each_run(layout_, coefficient, [&](int y, int x, Index /*place*/, int count) {
    const double* values = coefficient.row(y) + x;
    const bool* holes = hole.row(y) + x;
    std::uint64_t& top = tops[y - coefficient.rows.first];
    std::uint64_t found = top;
    for (int i = 0; i < count; ++i) {
      const auto bits = std::bit_cast<std::uint64_t>(values[i]);
      const auto value = std::bit_cast<double>(bits < least ? infinity : bits);
      found = std::max(found, bits_outside(value, holes + i));
    }
    top = found;
  });
  auto largest = std::bit_cast<double>(std::min(std::ranges::max(tops), infinity));
  comm_.max({&largest, 1});
  if (largest > std::numeric_limits<double>::max()) return false;
  largest_ = largest;
  for_each_run(layout_, coefficient, [&](int y, int x, Index place, int count) {
    const double* values = coefficient.row(y) + x;
    const bool* holes = hole.row(y) + x;
    double* to = &epsilon_[place];
    for (int i = 0; i < count; ++i)
      to[i] = std::bit_cast<double>(bits_outside(values[i], holes + i));
  });
  layout_.exchange(epsilon_.data());
  return true;
}

void System::assemble(Level& level) const {
  const double scale = 1 / largest_;
  for_each_row(layout_, layout_.rows(), [&](int y) {
    along_row(y, [&](const SpanEquations& equations, int x, Index i) ALFVEN_INLINE_LAMBDA {
      Patch<Pack> w = equations.couplings(x);
      Pack leak{};
      for_each_offset([&](int dx, int dy) ALFVEN_INLINE_LAMBDA {
        const Pack coupling = scale * equations.unknown(x) * w(dx, dy);
        const Mask free = equations.unknown(x, dx, dy) > 0;
        w(dx, dy) = free ? coupling : Pack{};
        leak += free ? Pack{} : coupling;
      });
      w(0, 0) = leak;
      level.set_row(i, w);
    });
  });
}

void System::lump(Strip<const double> source, double* load) const {
  const double quarter = element_.area / 4;
  for_each_run(layout_, source, [&](int y, int x, Index place, int count) {
    const double *below = &epsilon_[layout_.at(x, y - 1)], *above = &epsilon_[place];
    const double* values = source.row(y) + x;
    const auto share = [&](const double* cells) {
      return get(cells) > 0 ? broadcast(quarter) : Pack{};
    };
    std::copy_n(values, count, load + place);
    for (int i = 0; i < count; i += lanes) {
      const Pack area =
          share(below + i - 1) + share(below + i) + share(above + i - 1) + share(above + i);
      put(load + place + i, area > 0 ? area * get(load + place + i) : Pack{});
    }
  });
}

void System::read(Strip<const double> from, double* to) const {
  for_each_run(layout_, from, [&](int y, int x, Index place, int count) {
    std::copy_n(from.row(y) + x, count, to + place);
    for (Index i = place; i < place + count; i += lanes) {
      put(to + i, widen(&unknowns_[i]) > 0 ? get(to + i) : Pack{});
    }
  });
}

void System::write(const double* from, Strip<double> to) const {
  for_each_run(layout_, to, [&](int y, int x, Index place, int count) {
    std::copy_n(from + place, count, to.row(y) + x);
  });
}

void System::hold(std::span<const double> potentials, double* u) const {
  for (const Held node : held_) u[node.place] = potentials[node.conductor];
}

std::vector<double> System::sums_on_conductors(const double* values, int conductors) const {
  std::vector<double> sums(conductors);
  for (const Held node : held_) sums[node.conductor] += values[node.place];
  comm_.sum(sums);
  return sums;
}

}  // namespace alfven::poisson
