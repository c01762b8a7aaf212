// First a QR factorisation with pivoting, S = Q W^T + R, which stops when R is small. Then an SVD
// of the core W. Large blocks give Q from their products with random vectors (Halko, Martinsson and
// Tropp, SIAM Rev. 53, 2011).
#include "solvers/hierarchical/truncation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "core/random.hpp"
#include "core/simd.hpp"

namespace alfven::hierarchical {
namespace {

constexpr double rest_share = 0.1;  // |R| in the Frobenius norm, over eps |S|
constexpr int samples = 16;         // in a round
constexpr int usual_samples = 48;   // of all rounds

// These two take columns that are padded with zeros to whole vectors.
double dot(const double* a, const double* b, int length) {
  Pack total{};
  for (int i = 0; i < length; i += lanes) total += load(a + i) * load(b + i);
  return sum(total);
}

// a -= share q. Returns |a|^2.
double subtract(double* a, double share, const double* q, int length) {
  Pack square{};
  for (int i = 0; i < length; i += lanes) {
    const Pack rest = load(a + i) - share * load(q + i);
    store(a + i, rest);
    square += rest * rest;
  }
  return sum(square);
}

// The orthonormal columns of Q, by Gram-Schmidt.
class Basis {
 public:
  Basis(int rows, double eps) : rows_(rows), length_(packs_for(rows) * lanes), eps_(eps) {}

  int rank() const { return rank_; }
  View q() const { return q_.some_rows(0, rows_).some_columns(0, rank_); }
  double tolerance() const { return rest_share * eps_ * largest_; }

  // Takes up the columns of y, the largest first, until the Frobenius norm of their rest is within
  // `share` of the tolerance, or the rank is `most`. Returns that norm before and after.
  std::pair<double, double> absorb(View y, double share, int most) {
    const Dense rest = zeros(length_, y.columns);
    assign(rest, y);
    if (rank_ > 0) gemm(-1, q(), product_of(transpose(q()), y), 1, rest.some_rows(0, rows_));
    std::vector<double> squares(y.columns);
    for (int j = 0; j < y.columns; ++j) squares[j] = dot(rest.column(j), rest.column(j), length_);
    const auto norm = [&] { return std::sqrt(std::reduce(squares.begin(), squares.end())); };
    const double before = norm();
    while (rank_ < most && norm() > share * tolerance()) {
      const auto pivot = static_cast<int>(std::ranges::max_element(squares) - squares.begin());
      const double* q = append(rest.column(pivot), squares[pivot]);
      squares[pivot] = 0;
      if (q == nullptr) continue;
      double image = 0;
      for (int j = 0; j < y.columns; ++j) {
        if (squares[j] == 0 && j != pivot) continue;
        const double along = dot(q, rest.column(j), length_);
        if (j != pivot) squares[j] = subtract(rest.column(j), along, q, length_);
        image += along * along;
      }
      largest_ = std::max(largest_, std::sqrt(image));
    }
    return {before, norm()};
  }

 private:
  // Null if the column was only rounding error within the span of the others.
  const double* append(const double* column, double square) {
    if (rank_ == q_.columns) {
      Dense wider(length_, 2 * rank_ + 24);
      assign(wider, q_);
      q_ = std::move(wider);
    }
    double* q = q_.column(rank_);
    std::copy_n(column, length_, q);
    const double before = square;
    for (int k = 0; k < rank_; ++k) {
      square = subtract(q, dot(q_.column(k), q, length_), q_.column(k), length_);
    }
    if (!(square > 1e-4 * before)) return nullptr;
    const double scale = 1 / std::sqrt(square);
    for (int i = 0; i < length_; ++i) q[i] *= scale;
    ++rank_;
    return q;
  }

  int rows_, length_;
  double eps_;
  Dense q_;
  int rank_ = 0;
  double largest_ = 0;  // a lower bound on the largest singular value
};

// Q W^T = (Q Z) (W Z)^T for any rotation Z. The eigenvectors of W^T W make this the SVD.
Truncated split_core(View q, View w, double rest, double eps) {
  const int rank = q.columns;
  if (rank == 0) return {};
  const Dense z = product_of(transpose(w), w);
  std::vector<double> sigma(rank);
  if (!lapack::diagonalise(z, sigma.data())) throw std::range_error("not finite");
  const Dense v = product_of(w, z);
  for (int k = 0; k < rank; ++k) {  // The eigenvalues have only half the digits.
    sigma[k] =
        std::sqrt(std::transform_reduce(v.column(k), v.column(k) + v.rows, v.column(k), 0.0));
  }
  const auto leading_below = [&](double share) {
    const auto above = [&](double value) { return value > share * sigma.back(); };
    return static_cast<int>(std::ranges::find_if(sigma, above) - sigma.begin());
  };
  const int tiny = leading_below(rest_share * eps), small = leading_below(eps);
  Truncated result{product_of(q, z.some_columns(small, rank - small)),
                   copy_of(v.some_columns(small, rank - small)),
                   {product_of(q, z.some_columns(tiny, small - tiny)),
                    copy_of(v.some_columns(tiny, small - tiny)),
                    std::hypot(rest, tiny > 0 ? *std::max_element(&sigma[0], &sigma[tiny]) : 0)}};
  // E and F share the singular values equally.
  const double least = rest_share * eps * sigma.back();
  for (int k = tiny; k < small; ++k) sigma[k] = std::sqrt(std::max(sigma[k], least));
  scale_columns(result.dropped.e, sigma.data() + tiny);
  for (int k = tiny; k < small; ++k) sigma[k] = 1 / sigma[k];
  scale_columns(result.dropped.f, sigma.data() + tiny);
  return result;
}

// Columns with Omega Omega^T = I on average, so that |R Omega| estimates |R|. They depend on the
// block alone.
Dense random_columns(const Sum& sum, int round) {
  RandomStream random(sum.t().begin, sum.s().begin, round);
  Dense omega(sum.s().size, samples);
  const double unit = std::sqrt(3.0 / samples) / 128;
  std::uint64_t bits = 0;
  for (Index i = 0; i < omega.size(); ++i, bits >>= 8) {
    if (i % 8 == 0) bits = random.bits();
    omega.data[i] = unit * (static_cast<double>(bits & 255) - 127.5);
  }
  return omega;
}

}  // namespace

std::optional<Truncated> truncate(View s, double eps, int most) {
  Basis basis(s.rows, eps);
  const double rest = basis.absorb(s, 1, std::min(s.rows, s.columns)).second;
  if (basis.rank() > most + most / 4 + 1) return std::nullopt;
  Truncated result = split_core(basis.q(), product_of(transpose(s), basis.q()), rest, eps);
  if (result.u.columns > most) return std::nullopt;
  return result;
}

Truncated truncate(const Sum& sum, double eps) {
  const int m = sum.t().size, n = sum.s().size, most = std::min(m, n);
  const auto [whole, column] = sum.costs();
  if (whole + 4.0 * usual_samples * m * n <= 2 * usual_samples * column || most <= samples) {
    return truncate(sum.dense(), eps, most).value_or(Truncated{});
  }
  // The last round's estimate bounds R safely, since its samples have then been taken up as well.
  Basis basis(m, eps);
  double rest = 0;
  for (int round = 0, before = -1; basis.rank() > before; ++round) {
    before = basis.rank();
    rest = basis.absorb(sum.times(random_columns(sum, round), false), 0.5, most).first;
    if (rest <= basis.tolerance()) break;
  }
  return split_core(basis.q(), sum.times(basis.q(), true), rest, eps);
}

}  // namespace alfven::hierarchical
