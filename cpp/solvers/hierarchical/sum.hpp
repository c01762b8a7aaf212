// A block that is yet to be formed: S = sum of weight X D Y^T over hierarchical X and Y, where D is
// diagonal. The products are handed down the tree unevaluated, so each leaf is truncated only once
// (accumulated updates: Boerm, Comput. Vis. Sci. 20, 2019).
#pragma once

#include <utility>
#include <vector>

#include "solvers/hierarchical/block.hpp"

namespace alfven::hierarchical {

class Sum {
 public:
  // `signs` is D over all unknowns, or null for the identity.
  Sum(const Cluster& t, const Cluster& s, double weight, const double* signs)
      : t_(&t), s_(&s), weight_(weight), signs_(signs) {}

  const Cluster& t() const { return *t_; }
  const Cluster& s() const { return *s_; }
  bool is_zero() const { return terms_.empty() && products_.empty(); }

  // S += weight X D Y^T. A diagonal block also takes over the E E^T of what was dropped from X.
  void add_product(const Block* x, const Block* y) {
    if (x != nullptr && y != nullptr) products_.emplace_back(x, y);
  }

  // S += E E^T + shift I, on the diagonal.
  void add_square(Dense e, double shift);

  // Evaluates the products that have a factor of low rank, as `part` needs. With `all`, also the
  // others, as `dense` and `times` need.
  void evaluate(Team& team, bool all);

  // It refers to this sum's memory.
  Sum part(int i, int j) const;

  Dense dense() const;

  // S x or S^T x
  Dense times(View x, bool transposed) const;

  // Multiplications that `dense` takes, and that `times` takes for each column.
  std::pair<double, double> costs() const;

 private:
  struct Factor {
    View values;
    int begin;                  // its first unknown
    const int* rows = nullptr;  // counted from that, if they are not consecutive
  };

  // weight left right^T
  struct Term {
    Factor left, right;
    double weight;
  };

  void expand(Team& team, const Block& x, const Block& y, bool all);
  void expand_low_rank(Team& team, const Block& x, const Block& y);
  bool has_negative_signs(const Cluster& r) const;
  View keep(Dense values) { return kept_.emplace_back(std::move(values)); }

  const Cluster *t_, *s_;
  double weight_;
  const double* signs_;
  double shift_ = 0;
  std::vector<std::pair<const Block*, const Block*>> products_;
  std::vector<Term> terms_;
  std::vector<Dense> kept_;
};

}  // namespace alfven::hierarchical
