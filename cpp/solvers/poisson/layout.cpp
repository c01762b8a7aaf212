#include "solvers/poisson/layout.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace alfven::poisson {
namespace {

std::vector<Span> spans_of(const std::uint8_t* row, int nx) {
  std::vector<Span> spans;
  for (int x = 0; x < nx; x += float_lanes) {
    std::array<std::uint8_t, float_lanes> nodes{};
    if (x + float_lanes <= nx) {
      std::copy_n(row + x, float_lanes, nodes.begin());
    } else {
      std::copy(row + x, row + nx, nodes.begin());
    }
    if (nodes == decltype(nodes){}) continue;
    if (spans.empty() || spans.back().first + spans.back().size < x) spans.push_back({x, 0});
    spans.back().size += float_lanes;
  }
  return spans;
}

}  // namespace

int NodeMask::count(int y) const { return std::accumulate(row(y), row(y) + nx, 0); }

NodeMask NodeMask::coarser(Halving halving) const {
  NodeMask coarse{(nx + halving.x) >> halving.x, (ny + halving.y) >> halving.y, {}};
  coarse.nodes.resize(Index{coarse.nx} * coarse.ny);
  const Index width = nx;
  for (int y = 0; y < ny; ++y) {
    const std::uint8_t* from = row(y);
    std::uint8_t* to = &coarse.nodes[Index{y >> halving.y} * coarse.nx];
    if (halving.x == 0) {
      for (Index x = 0; x < width; ++x) to[x] |= from[x];
    } else {
      for (Index x = 0; x < width / 2; ++x) to[x] |= from[2 * x] | from[2 * x + 1];
      to[(width - 1) / 2] |= from[width - 1];
    }
  }
  return coarse;
}

Layout::Layout(const Communicator& comm, const NodeMask& mask, std::vector<int> bounds, Kind kind)
    : comm_(comm),
      bounds_(std::move(bounds)),
      kind_(comm.size() == 1 ? Kind::whole : kind),
      rows_(kind_ == Kind::split ? strip() : Rows{0, mask.ny}),
      width_(mask.nx / float_lanes + 4),
      first_spans_{0},
      vectors_(slot(-1, rows_.last + ghost_rows)) {
  // Two ranks must store a row alike, so each also looks at the rows beyond its ghosts.
  constexpr int reach = 2 * ghost_rows + 1;
  for (int y = std::max(rows_.first - reach, 0); y < std::min(rows_.last + reach, mask.ny); ++y) {
    const std::vector<Span> spans = spans_of(mask.row(y), mask.nx);
    for (const Span span : spans) reserve_around(span, y);
    if (y < rows_.first || y >= rows_.last) continue;
    spans_.insert(spans_.end(), spans.begin(), spans.end());
    first_spans_.push_back(static_cast<int>(spans_.size()));
  }
  int stored = 0;
  for (auto row = vectors_.begin(); row != vectors_.end(); row += width_) {
    row_starts_.push_back(Index{stored} * float_lanes);
    for (int& vector : std::span(row, width_)) stored += std::exchange(vector, stored);
  }
  row_starts_.push_back(Index{stored} * float_lanes);
  for (int depth = 1; kind_ == Kind::split && depth <= ghost_rows; ++depth) {
    halos_[depth - 1] = Halo(comm, ghost_pattern(depth));
  }
  for (int rank = 0; kind_ == Kind::gathering && rank < comm.size(); ++rank) {
    strip_starts_.push_back(message_count(row_start(bounds_[rank])));
    strip_sizes_.push_back(message_count(row_start(bounds_[rank + 1])) - strip_starts_.back());
  }
}

Rows Layout::strip() const {
  return kind_ == Kind::whole ? rows_ : Rows{bounds_[comm_.rank()], bounds_[comm_.rank() + 1]};
}

// Marks what the coarse vectors that cover a span read, which includes the span's own neighbours.
void Layout::reserve_around(Span span, int y) {
  const int left = (span.first / float_lanes & ~1) - 1;
  const int right = ((span.first + span.size) / float_lanes - 1) / 2 * 2 + 2;
  const int lowest = std::max(y & ~1, rows_.first) - ghost_rows;
  const int highest = std::min(y, rows_.last - 1) + ghost_rows;
  for (int row = lowest; row <= highest; ++row) {
    std::fill_n(&vectors_[slot(left, row)], right - left + 1, 1);
  }
}

Pattern Layout::ghost_pattern(int depth) const {
  Pattern pattern{"poisson halo"};
  const auto add = [&](int peer, int first_sent, int first_received) {
    const auto rows_from = [&](int y) {
      return alfven::Strip{0, row_start(y), row_start(y + depth) - row_start(y)};
    };
    if (peer < 0 || peer == comm_.size()) return;
    pattern.send(peer, 0, rows_from(first_sent));
    pattern.receive(peer, 0, rows_from(first_received));
  };
  add(comm_.rank() - 1, rows_.first, rows_.first - depth);
  add(comm_.rank() + 1, rows_.last - depth, rows_.last);
  return pattern;
}

void Layout::gather(float* field) const {
  if (kind_ == Kind::gathering) comm_.all_gather(field, strip_starts_, strip_sizes_);
}

}  // namespace alfven::poisson
