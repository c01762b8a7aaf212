#include "models/gyrokinetic/modes/arnoldi.hpp"

#include <algorithm>
#include <cmath>

#include "core/floats.hpp"

namespace alfven::gyrokinetic {
namespace {

using Matrix = std::array<std::array<double, most_fields>, most_fields>;

// Below this share of a new vector, what is left of it is orthogonalised again.
constexpr double large_loss = 0.01;

Matrix product(const Matrix& a, const Matrix& b) {
  Matrix c{};
  for (int i = 0; i < 2; ++i) {
    for (int j = 0; j < 2; ++j) c[i][j] = a[i][0] * b[0][j] + a[i][1] * b[1][j];
  }
  return c;
}

double determinant(const Matrix& a) { return a[0][0] * a[1][1] - a[0][1] * a[1][0]; }

// (a + plus) times
Matrix affine(const Matrix& a, double plus, double times) {
  return {{{(a[0][0] + plus) * times, a[0][1] * times}, {a[1][0] * times, (a[1][1] + plus) * times}}};
}

Matrix inverted(const Matrix& a) { return affine(a, -a[0][0] - a[1][1], -1 / determinant(a)); }

// For positive eigenvalues, of which rounding may have taken one to 0.
Matrix square_root(const Matrix& a) {
  const double root = std::sqrt(std::max(determinant(a), 1e-16));
  return affine(a, root, 1 / std::sqrt(a[0][0] + a[1][1] + 2 * root));
}

// a^H b. Sums of a few thousand terms keep their digits in single precision.
Number inner(const std::vector<float>& a, const std::vector<float>& b) {
  constexpr Index stretch = 8192;
  const Index n = std::ssize(a) / 2;
  Number total;
  for (Index first = 0; first < n; first += stretch) {
    const Index end = std::min(first + stretch, n);
    float re = 0, im = 0;
#pragma omp simd reduction(+ : re, im)
    for (Index k = first; k < end; ++k) {
      re += a[k] * b[k] + a[n + k] * b[n + k];
      im += a[k] * b[n + k] - a[n + k] * b[k];
    }
    total += Number(re, im);
  }
  return total;
}

// b += factor a
void add_multiple(Number factor, const std::vector<float>& a, std::vector<float>& b) {
  const Index n = std::ssize(a) / 2;
  const auto re = static_cast<float>(factor.real()), im = static_cast<float>(factor.imag());
#pragma omp simd
  for (Index k = 0; k < n; ++k) {
    b[k] += re * a[k] - im * a[n + k];
    b[n + k] += re * a[n + k] + im * a[k];
  }
}

double length(const std::vector<float>& a) { return std::sqrt(inner(a, a).real()); }

void narrow(Pack values, float* to) {
  unrolled<lanes>([&](int lane) { to[lane] = static_cast<float>(values[lane]); });
}

}  // namespace

// W = 1 - U P^-1 U^T, and with S^2 = 1 - P^-1 U^T U the root's C is -(1 + S)^-1 P^-1.
Arnoldi::Arnoldi(Resolvent& resolvent) : resolvent_(resolvent), work_(equations().size()) {
  const Equations& own = equations();
  for (int i = 0; i < own.stations(); ++i) {
    Matrix overlaps{}, inverse_screening{};
    for (int a = 0; a < own.fields[i]; ++a) {
      inverse_screening[a][a] = 1 / own.screening[i][a];
      for (int b = 0; b < own.fields[i]; ++b) {
        Pack total{};
        for (Index k = own.first_pack[i]; k < own.first_pack[i + 1]; ++k) {
          total += own.felt[a][k] * own.felt[b][k];
        }
        overlaps[a][b] = sum(total);
      }
    }
    const Matrix s = square_root(affine(product(inverse_screening, overlaps), -1, -1));
    const Matrix both = product(inverted(affine(s, 1, 1)), inverse_screening);
    root_.push_back(affine(both, 0, -1));
    inverse_root_.push_back(product(inverted(s), both));
  }
}

// work_ is multiplied by a power of W.
void Arnoldi::scale(const std::vector<Matrix>& power) {
  const Equations& own = equations();
  for (int i = 0; i < own.stations(); ++i) {
    std::array<Complex, most_fields> moments{};
    for (int a = 0; a < own.fields[i]; ++a) moments[a] = own.moment(i, a, work_.data());
    for (int a = 0; a < own.fields[i]; ++a) {
      own.add_felt(i, a, power[i][a][0] * moments[0] + power[i][a][1] * moments[1], work_.data());
    }
  }
}

// work_ becomes a sum of the vectors from the `first` on.
void Arnoldi::combine(std::span<const Number> coefficients, Index first) {
  const Index packs = std::ssize(work_);
  std::ranges::fill(work_, ComplexPack{});
  for (Index j = 0; j < std::ssize(coefficients); ++j) {
    const float *re = basis_[first + j].u.data(), *im = re + packs * lanes;
    const Complex factor = parts(coefficients[j]);
    for (Index k = 0; k < packs; ++k) {
      work_[k] += factor * ComplexPack{widen(re + k * lanes), widen(im + k * lanes)};
    }
  }
}

// From the h in work_, by modified Gram-Schmidt.
std::vector<Number> Arnoldi::add_resolvent() {
  const Equations& own = equations();
  const Index packs = own.size();
  resolvent_.solve(work_);
  Vector next{std::vector<float>(2 * packs * lanes),
              std::vector<Number>(Index{most_fields} * own.stations())};
  for (int i = 0; i < own.stations(); ++i) {
    for (int a = 0; a < own.fields[i]; ++a) {
      const Complex moment = own.moment(i, a, work_.data());
      next.fields[most_fields * i + a] = Number(moment.re, moment.im) / own.screening[i][a];
    }
  }
  scale(root_);
  for (Index k = 0; k < packs; ++k) {
    narrow(work_[k].re, &next.u[k * lanes]);
    narrow(work_[k].im, &next.u[(packs + k) * lanes]);
  }

  std::vector<Number> column(basis_.size());
  double left = 0;
  for (int pass = 0; pass < 2; ++pass) {
    double removed = 0;
    for (std::size_t j = 0; j < basis_.size(); ++j) {
      const Number overlap = inner(basis_[j].u, next.u);
      add_multiple(-overlap, basis_[j].u, next.u);
      for (std::size_t n = 0; n < next.fields.size(); ++n) {
        next.fields[n] -= overlap * basis_[j].fields[n];
      }
      column[j] += overlap, removed += std::norm(overlap);
    }
    left = length(next.u);
    if (left >= large_loss * std::sqrt(removed)) break;
  }
  left = left > 0 ? left : 1;
  for (const auto factor = static_cast<float>(1 / left); float& value : next.u) value *= factor;
  for (Number& value : next.fields) value /= left;
  column.emplace_back(left);
  basis_.push_back(std::move(next));
  return column;
}

void Arnoldi::start(const Number* fields, Number omega) {
  [[maybe_unused]] const FlushToZero flush;
  const Equations& own = equations();
  std::ranges::fill(work_, ComplexPack{});
  for (int i = 0; i < own.stations(); ++i) {
    for (int a = 0; a < own.fields[i]; ++a) {
      own.add_felt(i, a, parts(fields[most_fields * i + a]), work_.data());
    }
  }
  for (Index k = 0; k < own.size(); ++k) {
    store(work_[k], (parts(omega) - ComplexPack{own.drive[k], {}}) * work_[k]);
  }
  basis_.clear();
  add_resolvent();
}

void Arnoldi::restart(std::span<const Number> coefficients) {
  [[maybe_unused]] const FlushToZero flush;
  combine(coefficients);
  scale(root_);
  basis_.clear();
  add_resolvent();
}

std::vector<Number> Arnoldi::extend() {
  [[maybe_unused]] const FlushToZero flush;
  combine(std::array{Number{1}}, size() - 1);
  scale(root_);
  return add_resolvent();
}

void Arnoldi::distribution(std::span<const Number> coefficients, Number* y) {
  [[maybe_unused]] const FlushToZero flush;
  combine(coefficients);
  scale(inverse_root_);
  equations().unpack(work_, y);
}

void Arnoldi::fields(std::span<const Number> coefficients, Number* f) const {
  const Index count = Index{most_fields} * equations().stations();
  std::fill_n(f, count, Number{});
  for (std::size_t j = 0; j < coefficients.size(); ++j) {
    for (Index n = 0; n < count; ++n) f[n] += coefficients[j] * basis_[j].fields[n];
  }
}

}  // namespace alfven::gyrokinetic
