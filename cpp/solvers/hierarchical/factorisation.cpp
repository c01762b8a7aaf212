// By columns of blocks: S_ts = A_ts - sum over r before s of L_tr D L_sr^T, then S_ss = L_ss D
// L_ss^T and L_ts = S_ts L_ss^-T D. A whole column is truncated before its diagonal block is
// factorised. So where E F^T is dropped from S_ts, there is time to add F F^T to S_ss and E E^T to
// S_tt (Bebendorf and Hackbusch, Numer. Linear Algebra Appl. 14, 2007). The unresolved rest R adds
// |R| I to both.
#include "solvers/hierarchical/factorisation.hpp"

#include <algorithm>
#include <cmath>

namespace alfven::hierarchical {
namespace {

constexpr double least_pivot = 1e-12;

// S = L L^T becomes L^-1. False unless all pivots are above `least`.
bool invert_cholesky(View s, double least) {
  if (!lapack::cholesky(s)) return false;
  for (int j = 0; j < s.columns; ++j) {
    if (!(s(j, j) * s(j, j) > least)) return false;
    std::fill_n(s.column(j), j, 0.0);
  }
  lapack::invert_triangle(s);
  return true;
}

// With S = Q Lambda Q^T, L = Q |Lambda|^(1/2) needs no pivoting. An eigenvalue of zero is replaced,
// which is an error of rank one for the iteration to remove. Returns L^-1.
Dense invert_indefinite(View s, double* signs, double replacement) {
  std::vector<double> lambda(s.rows);
  if (!lapack::diagonalise(s, lambda.data())) throw std::range_error("not finite");
  for (int i = 0; i < s.rows; ++i) {
    if (std::abs(lambda[i]) < least_pivot) lambda[i] = replacement;
    signs[i] = std::copysign(1.0, lambda[i]);
    lambda[i] = 1 / std::sqrt(std::abs(lambda[i]));
  }
  scale_columns(s, lambda.data());
  return transpose_of(s);
}

class Elimination {
 public:
  Elimination(Team& team, const Arithmetic& arithmetic, bool definite, const Finish& finish)
      : team_(team), arithmetic_(arithmetic), definite_(definite), finish_(finish) {}

  Factors run() {
    BlockPointer lower = arithmetic_.entries->outline();
    const Cluster& root = lower->t;
    signs_.assign(root.size, 1);
    shared_size_ = root.size / (8 * omp_get_num_threads());
    Column column;
    column.push_back({&lower, Sum(root, root, -1, definite_ ? nullptr : signs_.data())});
    eliminate(column, true);
    return {std::move(lower), std::move(signs_)};
  }

 private:
  struct Job {
    BlockPointer* block;
    Sum sum;
    bool formed = false;  // or else divided among the columns of the parts
  };
  using Column = std::vector<Job>;  // The diagonal block is the first.

  void eliminate(Column& column, bool worth_threads) {
    const Cluster& s = column[0].sum.s();
    if (s.is_domain) worth_threads = s.size > shared_size_;
    team_.for_each(std::ssize(column), worth_threads, [&](Index i) { begin(column[i], i == 0); });
    for_formed_leaves(column, false, [&](Block& leaf) {
      if (leaf.dropped) column[0].sum.add_square(std::move(leaf.dropped->f), leaf.dropped->rest);
    });
    if (s.is_leaf()) {
      arithmetic_.form(team_, *column[0].block, column[0].sum, false);
      factorise_leaf(**column[0].block);
    } else {
      const auto eliminate_part = [&](int j) {
        Column part = column_of_part(column, j);
        eliminate(part, worth_threads);
      };
      team_.for_each(s.independent_parts(), worth_threads, eliminate_part);
      for (int j = s.independent_parts(); j < s.parts(); ++j) eliminate_part(j);
    }
    const Block& diagonal = **column[0].block;
    for_formed_leaves(column, worth_threads && !s.is_leaf(),
                      [&](Block& leaf) { divide(leaf, diagonal); });
    for (Job& job : column) prune(*job.block);
    // No block of low rank has a domain's columns, so nothing will be divided by this one.
    if (finish_ && s.is_domain && is_large(s)) finish_(**column[0].block);
  }

  void begin(Job& job, bool on_diagonal) {
    const Cluster &t = job.sum.t(), &s = job.sum.s();
    job.formed = !on_diagonal && (s.is_leaf() || admissible(t, s, arithmetic_.eta));
    if (job.formed) {
      Sum sum = std::move(job.sum);
      arithmetic_.form(team_, *job.block, sum, false);
    } else {
      job.sum.evaluate(team_, s.is_leaf());
      if (!*job.block) *job.block = std::make_unique<Block>(t, s);
    }
  }

  // Beside a domain the diagonal block has zeros. So this never reads another domain's columns.
  static Column column_of_part(Column& column, int j) {
    const Block& diagonal = **column[0].block;
    Column result;
    for (Job& job : column) {
      if (job.formed) continue;
      Block& block = **job.block;
      for (int i = &block == &diagonal ? j : 0; i < block.t.parts(); ++i) {
        Sum sum = job.sum.part(i, j);
        for (int k = 0; k < j; ++k) {
          if (const Block* right = diagonal.part(j, k)) sum.add_product(block.part(i, k), right);
        }
        BlockPointer& part = block.slot(i, j);
        if (part || !sum.is_zero()) result.push_back({&part, std::move(sum)});
      }
    }
    return result;
  }

  template <class Visit>
  void for_formed_leaves(Column& column, bool worth_threads, const Visit& visit) {
    team_.for_each(std::ssize(column), worth_threads, [&](Index i) {
      if (column[i].formed && *column[i].block) for_each_leaf(**column[i].block, visit);
    });
  }

  void factorise_leaf(Block& leaf) {
    if (definite_) {
      if (!invert_cholesky(leaf.u, 0)) throw NotDefinite();
    } else if (Dense trial = copy_of(leaf.u); invert_cholesky(trial, least_pivot)) {
      leaf.u = std::move(trial);
    } else {
      leaf.u = invert_indefinite(leaf.u, &signs_[leaf.t.begin], std::sqrt(arithmetic_.eps));
    }
  }

  // L_ts = S_ts L_ss^-T D
  void divide(Block& leaf, const Block& diagonal) {
    const double* signs = &signs_[leaf.s.begin];
    if (leaf.is_dense()) {
      assign(leaf.u, product_of(leaf.u, transpose(diagonal.u)));
      if (!definite_) scale_columns(leaf.u, signs);
    } else {
      solve_lower(team_, diagonal, leaf.v);
      if (!definite_) scale_rows(leaf.v, signs);
    }
  }

  Team& team_;
  const Arithmetic& arithmetic_;
  bool definite_;
  const Finish& finish_;
  std::vector<double> signs_;
  int shared_size_ = 0;  // A smaller domain is one thread's.
};

}  // namespace

Factors factorise(Team& team, const Arithmetic& arithmetic, bool definite, const Finish& finish) {
  return Elimination(team, arithmetic, definite, finish).run();
}

void solve_lower(Team& team, const Block& lower, View x) {
  if (lower.packed) return lower.packed->solve(false, x);
  if (lower.is_dense()) return gemm(1, lower.u, copy_of(x), 0, x);
  const Cluster& t = lower.t;
  const auto solve_part = [&](int i) {
    const View own = rows_of_part(x, t, i);
    for (int j = 0; j < i; ++j) {
      if (const Block* part = lower.part(i, j)) {
        multiply(team, -1, *part, false, rows_of_part(x, t, j), own);
      }
    }
    solve_lower(team, *lower.part(i, i), own);
  };
  team.for_each(t.independent_parts(), is_large(t), solve_part);
  for (int i = t.independent_parts(); i < t.parts(); ++i) solve_part(i);
}

void solve_upper(Team& team, const Block& lower, View x) {
  if (lower.packed) return lower.packed->solve(true, x);
  const Cluster& t = lower.t;
  const auto solve_part = [&](int j) {
    const View own = rows_of_part(x, t, j);
    for (int i = j + 1; i < t.parts(); ++i) {
      if (const Block* part = lower.part(i, j)) {
        multiply(team, -1, *part, true, rows_of_part(x, t, i), own);
      }
    }
    solve_upper(team, *lower.part(j, j), own);
  };
  for (int j = t.parts() - 1; j >= t.independent_parts(); --j) solve_part(j);
  team.for_each(t.independent_parts(), is_large(t), solve_part);
}

}  // namespace alfven::hierarchical
