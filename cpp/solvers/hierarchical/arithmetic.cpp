#include "solvers/hierarchical/arithmetic.hpp"

#include <algorithm>

#include "solvers/hierarchical/truncation.hpp"

namespace alfven::hierarchical {
namespace {

int part_with(const Cluster& cluster, int position) {
  int i = cluster.parts() - 1;
  while (cluster.part(i).begin > position) --i;
  return i;
}

// Beside a small domain most of a separator's rows are zero.
BlockPointer dense_block(const Cluster& t, const Cluster& s, Dense values) {
  std::vector<int> rows(t.size);
  for (int j = 0; j < s.size; ++j) {
    for (int i = 0; i < t.size; ++i) rows[i] |= static_cast<int>(values(i, j) != 0);
  }
  int count = 0;
  for (int i = 0; i < t.size; ++i) {
    if (rows[i] != 0 || &t == &s) rows[count++] = i;
  }
  if (count == 0) return nullptr;
  auto block = std::make_unique<Block>(t, s, Block::Kind::dense);
  if (count < t.size) block->rows.assign(rows.begin(), rows.begin() + count);
  block->u = count < t.size ? gather_rows(values, rows.data(), count) : std::move(values);
  return block;
}

BlockPointer low_rank_block(const Sum& sum, Truncated truncated, bool keep_dropped) {
  if (truncated.u.columns == 0) return nullptr;
  auto block = std::make_unique<Block>(sum.t(), sum.s(), Block::Kind::low_rank);
  block->u = std::move(truncated.u);
  block->v = std::move(truncated.v);
  if (keep_dropped) block->dropped = std::make_unique<Dropped>(std::move(truncated.dropped));
  return block;
}

}  // namespace

Entries::Entries(Graph graph, std::span<const double> values, const ClusterTree& tree)
    : graph_(graph), values_(values), tree_(tree), position_(graph.size()) {
  for (int i = 0; i < graph.size(); ++i) position_[tree.order[i]] = i;
}

BlockPointer Entries::outline() const {
  auto root = std::make_unique<Block>(tree_.root, tree_.root);
  outline_columns(*root, tree_.root);
  return root;
}

void Entries::outline_columns(Block& root, const Cluster& s) const {
  for (const Cluster& child : s.children) outline_columns(root, child);
  if (!s.is_leaf()) return;
  std::vector<const Cluster*> known;
  const auto reach = [&](int row) {
    const auto has_row = [&](const Cluster* t) {
      return t->begin <= row && row < t->begin + t->size;
    };
    if (row < s.begin || std::ranges::any_of(known, has_row)) return;
    Block* block = &root;
    while (!block->t.is_leaf() || !block->s.is_leaf()) {
      const int i = part_with(block->t, row), j = part_with(block->s, s.begin);
      BlockPointer& part = block->slot(i, j);
      if (!part) part = std::make_unique<Block>(block->t.part(i), block->s.part(j));
      block = part.get();
    }
    known.push_back(&block->t);
  };
  reach(s.begin);
  for (int j = s.begin; j < s.begin + s.size; ++j) {
    for (const int node : graph_.neighbours(tree_.order[j])) reach(position_[node]);
  }
}

void Entries::add_to(View block, const Cluster& t, const Cluster& s) const {
  for (int j = 0; j < s.size; ++j) {
    const int node = tree_.order[s.begin + j];
    for (int k = graph_.starts[node]; k < graph_.starts[node + 1]; ++k) {
      const int i = position_[graph_.columns[k]] - t.begin;
      if (i >= 0 && i < t.size) block(i, j) += values_[k];
    }
  }
}

void Arithmetic::form(Team& team, BlockPointer& block, Sum& sum, bool worth_threads) const {
  const Cluster &t = sum.t(), &s = sum.s();
  if (!block && sum.is_zero()) return;
  team.check();
  const bool far = admissible(t, s, eta), leaves = t.is_leaf() && s.is_leaf();
  sum.evaluate(team, far || leaves);
  if (leaves) {
    Dense values = sum.dense();
    if (block) entries->add_to(values, t, s);
    block = dense_block(t, s, copy_of(values));
    if (!block || !far) return;
    // An admissible block stays dense if that takes less memory.
    if (auto truncated = truncate(values, eps, (block->u.size() - 1) / (t.size + s.size))) {
      block = low_rank_block(sum, std::move(*truncated), keeps_dropped);
    }
  } else if (far) {
    block = low_rank_block(sum, truncate(sum, eps), keeps_dropped);
  } else {
    if (!block) block = std::make_unique<Block>(t, s);
    team.for_each(t.parts() * s.parts(), worth_threads && t.size > 256, [&](int index) {
      const int i = index / s.parts(), j = index % s.parts();
      if (&t == &s && j > i) return;
      Sum part = sum.part(i, j);
      form(team, block->slot(i, j), part, worth_threads);
    });
    prune(block);
  }
}

}  // namespace alfven::hierarchical
