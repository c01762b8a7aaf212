#include "solvers/hierarchical/cluster.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <optional>
#include <utility>

namespace alfven::hierarchical {
namespace {

// A plane across an axis. Of the unknowns within it, those numbered below `node` count as low.
struct Cut {
  int axis;
  double place;
  int node = 0;
};

struct Dissection {
  Cut cut;
  std::vector<int> separator;
  double cost;
};

class Builder {
 public:
  Builder(Graph graph, std::span<const Point> points, int nmin)
      : graph_(graph),
        points_(points),
        nmin_(nmin),
        order_(graph.size()),
        reach_(graph.size()),
        home_(graph.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    for (int node = 0; node < graph.size(); ++node) {
      reach_[node] = {points[node], points[node]};
      for (const int other : graph.neighbours(node)) {
        reach_[node].include({points[other], points[other]});
      }
    }
  }

  ClusterTree build(bool with_separators) {
    Cluster root = with_separators ? dissect(0, graph_.size()) : bisect(0, graph_.size());
    return {std::move(root), std::move(order_)};
  }

 private:
  // Two domains, then the separator. The domains halve at each level, but the separator has fewer
  // dimensions. It waits a level now and then, so that its pieces stay as wide as they are.
  Cluster dissect(int begin, int size) {
    const std::span<int> nodes(order_.data() + begin, size);
    const std::optional<Dissection> best = size > nmin_ ? best_dissection(nodes) : std::nullopt;
    if (!best) return bisect(begin, size);
    for (const int node : best->separator) home_[node] = in_separator;
    std::ranges::stable_partition(nodes, [&](int node) { return home_[node] != in_separator; });
    const int width = static_cast<int>(best->separator.size());
    const int low = partition(nodes.first(size - width), best->cut), high = size - width - low;
    std::vector<Cluster> parts;
    parts.push_back(dissect(begin, low));
    parts.push_back(dissect(begin + low, high));
    for (Cluster& part : parts) part.is_domain = true;
    if (width > 0) {
      const double shrink = std::exp2(-std::log(width) / std::log(size));
      parts.push_back(bisect(begin + low + high, width, width * shrink, shrink));
    }
    return parent_of(std::move(parts));
  }

  // Halves the longest side, if that brings the parts nearer to the size `goal`.
  Cluster bisect(int begin, int size, double goal = 0, double shrink = 0) {
    const std::span<int> nodes(order_.data() + begin, size);
    if (size <= nmin_) return {begin, size, support_of(nodes), false, {}};
    std::vector<Cluster> parts;
    if (size < std::numbers::sqrt2 * goal) {
      parts.push_back(bisect(begin, size, goal * shrink, shrink));
    } else {
      const auto [low, high] = box_of(nodes);
      int axis = 0;
      for (int a = 1; a < most_axes; ++a) {
        if (high[a] - low[a] > high[axis] - low[axis]) axis = a;
      }
      const int half = partition(nodes, balanced(nodes, {axis, (low[axis] + high[axis]) / 2}));
      parts.push_back(bisect(begin, half, goal * shrink, shrink));
      parts.push_back(bisect(begin + half, size - half, goal * shrink, shrink));
    }
    return parent_of(std::move(parts));
  }

  // Across the axis whose separator is least. On an even mesh that is the longest side.
  std::optional<Dissection> best_dissection(std::span<const int> nodes) {
    ++visit_;
    for (const int node : nodes) home_[node] = visit_;
    const auto [low, high] = box_of(nodes);
    std::optional<Dissection> best;
    for (int axis = 0; axis < most_axes; ++axis) {
      if (axis > 0 && high[axis] == low[axis]) continue;
      double reach = 0;
      for (const int node : nodes) reach += reach_[node].high[axis] - reach_[node].low[axis];
      // The separator lies above the cut, so it is centred if that is half its width below.
      const double offset = std::min(reach / std::ssize(nodes), high[axis] - low[axis]) / 4;
      Dissection trial =
          separate(nodes, balanced(nodes, {axis, (low[axis] + high[axis]) / 2 - offset}));
      if (std::isfinite(trial.cost) && (!best || trial.cost < best->cost)) best = std::move(trial);
    }
    return best;
  }

  // The separator is the unknowns of one side that have a neighbour in the graph on the other.
  // So it is as wide as the basis needs: p unknowns for splines of degree p.
  Dissection separate(std::span<const int> nodes, Cut cut) const {
    std::array<std::vector<int>, 2> border;
    std::array<double, 2> count{};
    for (const int node : nodes) {
      const bool low = is_low(node, cut);
      const auto across = [&](int other) {
        return home_[other] == visit_ && is_low(other, cut) != low;
      };
      ++count[low];
      if (reach_[node].low[cut.axis] <= cut.place && cut.place <= reach_[node].high[cut.axis] &&
          std::ranges::any_of(graph_.neighbours(node), across)) {
        border[low].push_back(node);
      }
    }
    const bool side = border[1].size() < border[0].size();
    const auto width = static_cast<double>(border[side].size());
    count[side] -= width;
    return {cut, std::move(border[side]), (width + 1) / std::sqrt(count[0] * count[1])};
  }

  // That cut, unless the mesh is so uneven that the median must serve.
  Cut balanced(std::span<const int> nodes, Cut cut) const {
    const Index low = std::ranges::count_if(nodes, [&](int node) { return is_low(node, cut); });
    if (5 * std::min(low, std::ssize(nodes) - low) >= std::ssize(nodes)) return cut;
    std::vector<std::pair<double, int>> keys;
    keys.reserve(nodes.size());
    for (const int node : nodes) keys.emplace_back(points_[node][cut.axis], node);
    const auto median = keys.begin() + std::ssize(keys) / 2;
    std::ranges::nth_element(keys, median);
    return {cut.axis, median->first, median->second};
  }

  bool is_low(int node, Cut cut) const {
    return std::pair(points_[node][cut.axis], node) < std::pair(cut.place, cut.node);
  }

  // Puts the low side first, and returns its size.
  int partition(std::span<int> nodes, Cut cut) const {
    const auto high = std::ranges::stable_partition(nodes, [&](int n) { return is_low(n, cut); });
    return static_cast<int>(nodes.size() - high.size());
  }

  BoundingBox box_of(std::span<const int> nodes) const {
    BoundingBox box{points_[nodes[0]], points_[nodes[0]]};
    for (const int node : nodes) box.include({points_[node], points_[node]});
    return box;
  }

  // Both ends of an edge find the same midpoint, to the last bit. So their boxes touch.
  BoundingBox support_of(std::span<const int> nodes) const {
    BoundingBox box = box_of(nodes);
    for (const int node : nodes) {
      BoundingBox own = reach_[node];
      for (int a = 0; a < most_axes; ++a) {
        own.low[a] = (own.low[a] + points_[node][a]) / 2;
        own.high[a] = (own.high[a] + points_[node][a]) / 2;
      }
      box.include(own);
    }
    return box;
  }

  static Cluster parent_of(std::vector<Cluster> parts) {
    Cluster parent{parts[0].begin, 0, parts[0].support, false, std::move(parts)};
    for (const Cluster& part : parent.children) {
      parent.size += part.size;
      parent.support.include(part.support);
    }
    return parent;
  }

  static constexpr int in_separator = -1;

  Graph graph_;
  std::span<const Point> points_;
  int nmin_;
  std::vector<int> order_;
  std::vector<BoundingBox> reach_;  // of an unknown's neighbours
  std::vector<int> home_;           // equals visit_ within the cluster that is being cut
  int visit_ = 0;
};

void count_near(const Cluster& t, const Cluster& s, double eta, double enough, double& count) {
  if (count >= enough || admissible(t, s, eta)) return;
  if (t.is_leaf() && s.is_leaf()) {
    count += static_cast<double>(t.size) * s.size;
    return;
  }
  for (int i = 0; i < t.parts(); ++i) {
    for (int j = 0; j < (&t == &s ? i + 1 : s.parts()); ++j) {
      const bool sparse = s.part(j).is_domain && i != j;
      if (!sparse) count_near(t.part(i), s.part(j), eta, enough, count);
    }
  }
}

}  // namespace

void BoundingBox::include(const BoundingBox& other) {
  for (int a = 0; a < most_axes; ++a) {
    low[a] = std::min(low[a], other.low[a]);
    high[a] = std::max(high[a], other.high[a]);
  }
}

double BoundingBox::diameter() const {
  double square = 0;
  for (int a = 0; a < most_axes; ++a) square += (high[a] - low[a]) * (high[a] - low[a]);
  return std::sqrt(square);
}

double BoundingBox::distance(const BoundingBox& other) const {
  double square = 0;
  for (int a = 0; a < most_axes; ++a) {
    const double gap = std::max({low[a] - other.high[a], other.low[a] - high[a], 0.0});
    square += gap * gap;
  }
  return std::sqrt(square);
}

ClusterTree cluster(Graph graph, std::span<const Point> points, int nmin, bool dissect) {
  return Builder(graph, points, nmin).build(dissect);
}

bool admissible(const Cluster& t, const Cluster& s, double eta) {
  const double distance = t.support.distance(s.support);
  return distance > 0 && std::min(t.support.diameter(), s.support.diameter()) <= eta * distance;
}

double near_field(const Cluster& root, double eta, double enough) {
  double count = 0;
  count_near(root, root, eta, enough, count);
  return count;
}

}  // namespace alfven::hierarchical
