#include "solvers/hierarchical/sum.hpp"

#include <algorithm>

namespace alfven::hierarchical {
namespace {

bool all_zero(View a) {
  for (int j = 0; j < a.columns; ++j) {
    if (std::any_of(a.column(j), a.column(j) + a.rows, [](double x) { return x != 0; })) {
      return false;
    }
  }
  return true;
}

}  // namespace

void Sum::add_square(Dense e, double shift) {
  shift_ += shift;
  if (e.columns == 0) return;
  const Factor factor{keep(std::move(e)), t_->begin};
  terms_.push_back({factor, factor, 1});
}

void Sum::evaluate(Team& team, bool all) {
  for (const auto& [x, y] : std::exchange(products_, {})) expand(team, *x, *y, all);
}

void Sum::expand(Team& team, const Block& x, const Block& y, bool all) {
  if (x.is_low_rank() || y.is_low_rank()) {
    expand_low_rank(team, x, y);
  } else if (!all) {
    products_.emplace_back(&x, &y);
  } else if (x.is_dense() && y.is_dense()) {
    View right = y.u;
    if (has_negative_signs(y.s)) scale_columns(right = keep(copy_of(right)), signs_ + y.s.begin);
    terms_.push_back({{x.u, x.t.begin, x.row_list()}, {right, y.t.begin, y.row_list()}, weight_});
  } else {
    for (int i = 0; i < x.t.parts(); ++i) {
      for (int j = 0; j < y.t.parts(); ++j) {
        for (int k = 0; k < x.s.parts(); ++k) {
          const Block *a = x.part(i, k), *b = y.part(j, k);
          if (a != nullptr && b != nullptr) expand(team, *a, *b, all);
        }
      }
    }
  }
}

// (U V^T) D Y^T = U (Y D V)^T, with U V^T the factor of lower rank.
void Sum::expand_low_rank(Team& team, const Block& x, const Block& y) {
  const bool x_is_thin = x.is_low_rank() && (!y.is_low_rank() || x.u.columns <= y.u.columns);
  const Block &thin = x_is_thin ? x : y, &other = x_is_thin ? y : x;
  View v = thin.v;
  Dense signed_v;
  if (has_negative_signs(thin.s)) scale_rows(v = signed_v = copy_of(v), signs_ + thin.s.begin);
  const Factor own{thin.u, thin.t.begin};
  Factor image{{}, other.t.begin};
  if (other.is_dense()) {
    image = {keep(product_of(other.u, v)), other.t.begin, other.row_list()};
  } else {
    image.values = keep(zeros(other.t.size, v.columns));
    multiply(team, 1, other, false, v, image.values);
  }
  terms_.push_back({x_is_thin ? own : image, x_is_thin ? image : own, weight_});
  if (&x == &y && x.dropped) {
    add_square(std::move(x.dropped->e), x.dropped->rest);
    x.dropped.reset();
  }
}

bool Sum::has_negative_signs(const Cluster& r) const {
  return signs_ != nullptr &&
         std::any_of(signs_ + r.begin, signs_ + r.begin + r.size, [](double d) { return d < 0; });
}

Sum Sum::part(int i, int j) const {
  // A factor with a list of rows belongs to a leaf, which is not divided.
  const auto restricted = [](const Factor& factor, const Cluster& whole, int index) -> Factor {
    if (whole.is_leaf()) return factor;
    return {rows_of_part(factor.values, whole, index), whole.part(index).begin};
  };
  Sum result(t_->part(i), s_->part(j), weight_, signs_);
  result.shift_ = i == j ? shift_ : 0;
  result.terms_.reserve(terms_.size());
  for (const auto& [left, right, weight] : terms_) {
    const Term term{restricted(left, *t_, i), restricted(right, *s_, j), weight};
    if (!all_zero(term.left.values) && !all_zero(term.right.values)) result.terms_.push_back(term);
  }
  for (const auto& [x, y] : products_) {
    for (int k = 0; k < x->s.parts(); ++k) result.add_product(x->part(i, k), y->part(j, k));
  }
  return result;
}

Dense Sum::dense() const {
  Dense result = zeros(t_->size, s_->size);
  for (const auto& [left, right, weight] : terms_) {
    const View a = left.values, b = right.values;
    const View target = result.some_rows(left.begin - t_->begin, a.rows)
                            .some_columns(right.begin - s_->begin, b.rows);
    if (right.rows == nullptr) {
      add_to_rows(target, left.rows, weight, a, transpose(b));
      continue;
    }
    const Dense product = product_of(a, transpose(b));
    for (int j = 0; j < b.rows; ++j) {
      double* column = target.column(right.rows[j]);
      for (int i = 0; i < a.rows; ++i) {
        column[left.rows != nullptr ? left.rows[i] : i] += weight * product(i, j);
      }
    }
  }
  if (shift_ != 0) {
    for (int i = 0; i < result.rows; ++i) result(i, i) += shift_;
  }
  return result;
}

Dense Sum::times(View x, bool transposed) const {
  const Cluster &to = transposed ? *s_ : *t_, &from = transposed ? *t_ : *s_;
  Dense result = zeros(to.size, x.columns);
  for (const Term& term : terms_) {
    const Factor &a = transposed ? term.right : term.left, &b = transposed ? term.left : term.right;
    const Dense inner =
        project_rows(b.values, x.some_rows(b.begin - from.begin, b.values.rows), b.rows);
    add_to_rows(result.some_rows(a.begin - to.begin, a.values.rows), a.rows, term.weight, a.values,
                inner);
  }
  return result;
}

std::pair<double, double> Sum::costs() const {
  double whole = 0, column = 0;
  for (const auto& [left, right, weight] : terms_) {
    whole += static_cast<double>(left.values.size()) * right.values.rows;
    column += static_cast<double>(left.values.size() + right.values.size());
  }
  return {whole, column};
}

}  // namespace alfven::hierarchical
