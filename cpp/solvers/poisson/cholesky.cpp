#include "solvers/poisson/cholesky.hpp"

#include <algorithm>
#include <cmath>

namespace alfven::poisson {
namespace {

double dot(const double* a, const double* b, Index count) {
  Pack sums{};
  Index i = 0;
  for (; i + lanes <= count; i += lanes) sums += load(a + i) * load(b + i);
  const int rest = static_cast<int>(count - i);
  return sum(sums + first_lanes(load(a + i) * load(b + i), rest));
}

}  // namespace

void Cholesky::assemble(const Level& level) {
  rows_.clear();
  factor_.clear();
  numbers_.assign(level.layout.size(), -1);
  const Stencil stencil = level.stencil();
  const auto add_row = [&](const Column<>& at, int x) {
    const Patch<double> w =
        stencil.row(at[-1] + x, at[0] + x, [](const float* from) { return double{*from}; });
    if (!(diagonal_of(w) > 0)) return;
    const Index number = numbers_[at[0] + x] = std::ssize(rows_);
    const auto for_each_earlier = [&](const auto& body) {
      for_each_offset([&](int dx, int dy) {
        const Index column = numbers_[at[dy] + x + dx];
        if (column >= 0 && column < number) body(column, w(dx, dy));
      });
    };
    Index first = number;
    for_each_earlier([&](Index column, double /*coupling*/) { first = std::min(first, column); });
    const Index origin = std::ssize(factor_) - first;
    rows_.push_back({at[0] + x, first, origin, 0});
    factor_.resize(origin + number + 1);
    for_each_earlier([&](Index column, double coupling) { factor_[origin + column] = -coupling; });
    factor_.back() = diagonal_of(w);
  };
  for (int y = 0; y < level.layout.rows().last; ++y) {
    for (const Span span : level.layout.spans(y)) {
      const Column at(level.layout, span.first, y);
      for (int x = 0; x < span.size; ++x) add_row(at, x);
    }
  }
  factor_.resize(factor_.size() + lanes);  // `dot` reads whole vectors
  values_.resize(rows_.size() + lanes);
}

void Cholesky::factor(const Level& level) {
  assemble(level);
  double* l = factor_.data();
  for (Index i = 0; i < std::ssize(rows_); ++i) {
    Row& row = rows_[i];
    const auto reduced = [&](Index j) {
      const Index first = std::max(row.first, rows_[j].first);
      return l[row.origin + j] -
             dot(&l[row.origin + first], &l[rows_[j].origin + first], j - first);
    };
    for (Index j = row.first; j < i; ++j) l[row.origin + j] = reduced(j) * rows_[j].inverse_pivot;
    // An unknown whose pivot is lost to rounding gets no correction from this level.
    const double pivot = reduced(i);
    row.inverse_pivot = pivot > 1e-14 * l[row.origin + i] ? 1 / std::sqrt(pivot) : 0;
  }
}

void Cholesky::solve(Level& level) {
  double* v = values_.data();
  for (Index i = 0; i < std::ssize(rows_); ++i) {
    const Row& row = rows_[i];
    const double known = dot(&factor_[row.origin + row.first], v + row.first, i - row.first);
    v[i] = (level.fields[Level::right_side][row.place] - known) * row.inverse_pivot;
  }
  std::fill_n(level.fields[Level::solution], level.layout.size(), 0.0F);
  for (Index i = std::ssize(rows_) - 1; i >= 0; --i) {
    const Row& row = rows_[i];
    const double value = v[i] * row.inverse_pivot;
    level.fields[Level::solution][row.place] = static_cast<float>(value);
    for (Index j = row.first; j < i; ++j) v[j] -= factor_[row.origin + j] * value;
  }
}

}  // namespace alfven::poisson
