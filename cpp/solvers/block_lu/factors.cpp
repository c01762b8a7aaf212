#include "solvers/block_lu/factors.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <stdexcept>
#include <utility>

#include "core/threads.hpp"

namespace alfven::block_lu {
namespace {

// Stage n has the rows whose subtree is up to 1/32, 1/8, 1/2 and all of the tree.
std::vector<std::vector<Fill::Branch>> stages_of(const std::vector<int>& parents) {
  const int size = static_cast<int>(parents.size());
  std::vector<int> below(size, 1), stage(size), branch(size);
  for (int row = 0; row < size; ++row) {
    if (parents[row] >= 0) below[parents[row]] += below[row];
    for (const int parts : {32, 8, 2})
      stage[row] += below[row] > std::max(size / parts, 256) ? 1 : 0;
  }
  std::vector<std::vector<Fill::Branch>> stages(std::ranges::max(stage) + 1);
  for (int row = size - 1; row >= 0; --row) {
    auto& branches = stages[stage[row]];
    const bool joins = parents[row] >= 0 && stage[parents[row]] == stage[row];
    branch[row] = joins ? branch[parents[row]] : static_cast<int>(branches.size());
    if (!joins) branches.emplace_back();
  }
  for (int row = 0; row < size; ++row) stages[stage[row]][branch[row]].push_back(row);
  return stages;
}

template <int F>
struct Blocks {
  using Column = std::array<double, F>;
  using Block = std::array<Column, F>;

  // y - a x
  static Column less(Column y, const Block& a, const Column& x) {
    for (int k = 0; k < F; ++k) {
#pragma omp simd
      for (int i = 0; i < F; ++i) y[i] -= a[k][i] * x[k];
    }
    return y;
  }

  static Column product(const Block& a, Column x) {
    for (double& value : x) value = -value;
    return less({}, a, x);
  }

  // Gauss-Jordan elimination, on columns. Returns the sign of the determinant.
  static int invert(Block& block) {
    Block a = std::exchange(block, {});
    for (int i = 0; i < F; ++i) block[i][i] = 1;
    int sign = 1;
    for (int i = 0; i < F; ++i) {
      int best = i;
      for (int k = i + 1; k < F; ++k) best = std::abs(a[k][i]) > std::abs(a[best][i]) ? k : best;
      std::swap(a[i], a[best]);
      std::swap(block[i], block[best]);
      const double inverse = 1 / a[i][i];
      sign *= !std::isnormal(inverse) ? 0 : (inverse < 0) == (best == i) ? -1 : 1;
      for (int j = 0; j < F; ++j) {
        a[i][j] *= inverse;
        block[i][j] *= inverse;
      }
      for (int k = 0; k < F; ++k) {
        const double factor = k == i ? 0 : a[k][i];
        for (int j = 0; j < F; ++j) {
          a[k][j] -= factor * a[i][j];
          block[k][j] -= factor * block[i][j];
        }
      }
    }
    return sign;
  }

  static int eliminate(const Fill& fill, double* values) {
    Block* blocks = reinterpret_cast<Block*>(values);
    const int* columns = fill.columns.data();
    std::vector<int> signs(fill.size());
    for (const auto& stage : fill.stages) {
      parallel_for(std::ssize(stage), [&](Index task) {
        int* in_row = thread_scratch<int, Fill>(fill.size());
        for (const int row : stage[task]) {
          for (int k = fill.starts[row]; k < fill.starts[row + 1]; ++k) in_row[columns[k]] = k;
          for (int k = fill.starts[row]; k < fill.diagonals[row]; ++k) {
            const int pivot = fill.diagonals[columns[k]], end = fill.starts[columns[k] + 1];
            Block lower;
            for (int j = 0; j < F; ++j) lower[j] = product(blocks[k], blocks[pivot][j]);
            blocks[k] = lower;
            for (int upper = pivot + 1; upper < end; ++upper) {
              Block& target = blocks[in_row[columns[upper]]];
              for (int j = 0; j < F; ++j) target[j] = less(target[j], lower, blocks[upper][j]);
            }
          }
          signs[row] = invert(blocks[fill.diagonals[row]]);
        }
      });
    }
    int sign = 1;
    for (const int one : signs) sign *= one;
    return sign;
  }

  static void solve(const Fill& fill, const double* values, const double* source,
                    double* solution) {
    const auto* blocks = reinterpret_cast<const Block*>(values);
    Column* x = thread_scratch<Column, Fill>(fill.size());
    // Each product is summed apart, so that it need not wait for the one before.
    const auto reduced = [&](Column y, int first, int end) {
      for (int k = first; k < end; ++k) {
        const Column change = less({}, blocks[k], x[fill.columns[k]]);
        for (int i = 0; i < F; ++i) y[i] += change[i];
      }
      return y;
    };
    for (const auto& stage : fill.stages) {
      parallel_for(std::ssize(stage), [&](Index task) {
        for (const int row : stage[task]) {
          Column given;
          std::copy_n(source + Index{fill.cells[row]} * F, F, given.begin());
          x[row] = reduced(given, fill.starts[row], fill.diagonals[row]);
        }
      });
    }
    for (const auto& stage : std::views::reverse(fill.stages)) {
      parallel_for(std::ssize(stage), [&](Index task) {
        for (const int row : std::views::reverse(stage[task])) {
          const int diagonal = fill.diagonals[row];
          x[row] = product(blocks[diagonal], reduced(x[row], diagonal + 1, fill.starts[row + 1]));
          std::ranges::copy(x[row], solution + Index{fill.cells[row]} * F);
        }
      });
    }
  }
};

constexpr int most_fields = 16;

template <int F = 5, class Body>
auto with_blocks(int fields, const Body& body) {
  if (fields == 1) return body(Blocks<1>{});
  if (fields == F) return body(Blocks<F>{});
  if constexpr (F < most_fields) return with_blocks<F + 1>(fields, body);
  throw std::invalid_argument("a cell has 1 unknown, or from 5 to 16");
}

}  // namespace

Fill::Fill(std::span<const int> from, std::span<const int> to, std::span<const int> place)
    : cells(place.size()), starts{0} {
  std::vector<std::vector<int>> earlier(size()), later(size());
  for (int c = 0; c < size(); ++c) cells[place[c]] = c;
  for (std::size_t k = 0; k < from.size(); ++k) {
    const auto [low, high] = std::minmax(place[from[k]], place[to[k]]);
    if (low < high) later[low].push_back(high);
  }
  // Eliminating a row couples all its later neighbours. The first of them is its parent, and hands
  // them on in its turn.
  std::vector<int> parents(size(), -1);
  for (int row = 0; row < size(); ++row) {
    std::vector<int> own = std::move(later[row]);
    std::ranges::sort(own);
    own.erase(std::unique(own.begin(), own.end()), own.end());
    for (const int other : own) earlier[other].push_back(row);
    if (!own.empty()) {
      parents[row] = own[0];
      later[own[0]].insert(later[own[0]].end(), own.begin() + 1, own.end());
    }
    columns.insert(columns.end(), earlier[row].begin(), earlier[row].end());
    diagonals.push_back(static_cast<int>(columns.size()));
    columns.push_back(row);
    columns.insert(columns.end(), own.begin(), own.end());
    starts.push_back(static_cast<int>(columns.size()));
  }
  for (std::size_t k = 0; k < from.size(); ++k) {
    const int row = place[from[k]], *all = columns.data();
    const int* found = std::lower_bound(all + starts[row], all + starts[row + 1], place[to[k]]);
    entries.push_back(static_cast<int>(found - all));
  }
  stages = stages_of(parents);
}

Factors::Factors(std::shared_ptr<const Fill> fill, int fields)
    : fill_(std::move(fill)),
      fields_(fields),
      blocks_(std::ssize(fill_->columns) * fields * fields) {}

int Factors::eliminate() {
  return with_blocks(fields_, [&](auto kind) { return kind.eliminate(*fill_, blocks_.data()); });
}

void Factors::solve(std::span<const double> source, std::span<double> solution) const {
  with_blocks(fields_, [&](auto kind) {
    kind.solve(*fill_, blocks_.data(), source.data(), solution.data());
  });
}

}  // namespace alfven::block_lu
