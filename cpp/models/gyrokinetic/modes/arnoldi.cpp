#include "models/gyrokinetic/modes/arnoldi.hpp"

#include <algorithm>
#include <cmath>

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
  return {
      {{(a[0][0] + plus) * times, a[0][1] * times}, {a[1][0] * times, (a[1][1] + plus) * times}}};
}

Matrix inverted(const Matrix& a) { return affine(a, -a[0][0] - a[1][1], -1 / determinant(a)); }

// For positive eigenvalues, of which rounding may have taken one to 0.
Matrix square_root(const Matrix& a) {
  const double root = std::sqrt(std::max(determinant(a), 1e-16));
  return affine(a, root, 1 / std::sqrt(a[0][0] + a[1][1] + 2 * root));
}

Floats with_parts_swapped(Floats a) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...> /*lanes*/) {
    return __builtin_shufflevector(a, a, ((Lane + lanes) % float_lanes)...);
  }(std::make_integer_sequence<int, float_lanes>{});
}

Floats narrow(const ComplexPack& a) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...> /*lanes*/) {
    return Floats{static_cast<float>(a.re[Lane])..., static_cast<float>(a.im[Lane])...};
  }(detail::all_lanes);
}

ComplexPack widened(const Floats& a) {
  const auto* both = reinterpret_cast<const float*>(&a);
  return {widen(both), widen(both + lanes)};
}

// a^H b. Sums of a few hundred terms keep their digits in single precision.
Number inner(const std::vector<Floats>& a, const std::vector<Floats>& b) {
  constexpr Index stretch = 256;
  ComplexPack total{};
  for (Index first = 0; first < std::ssize(a); first += stretch) {
    Floats alike{}, crossed{};
    for (Index k = first; k < std::min(first + stretch, std::ssize(a)); ++k) {
      alike += a[k] * b[k];
      crossed += a[k] * with_parts_swapped(b[k]);
    }
    const ComplexPack re = widened(alike), im = widened(crossed);
    total += ComplexPack{re.re + re.im, im.re - im.im};
  }
  return {sum(total.re), sum(total.im)};
}

// b += factor a
void add_multiple(Number factor, const std::vector<Floats>& a, std::vector<Floats>& b) {
  const Pack re = broadcast(factor.real()), im = broadcast(factor.imag());
  const Floats alike = narrow({re, re}), crossed = narrow({-im, im});
  for (Index k = 0; k < std::ssize(a); ++k)
    b[k] += alike * a[k] + crossed * with_parts_swapped(a[k]);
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
  std::ranges::fill(work_, ComplexPack{});
  for (Index j = 0; j < std::ssize(coefficients); ++j) {
    const Floats* u = basis_[first + j].u.data();
    const Complex factor = parts(coefficients[j]);
    for (Index k = 0; k < std::ssize(work_); ++k) work_[k] += factor * widened(u[k]);
  }
}

// From the h in work_, by modified Gram-Schmidt.
std::vector<Number> Arnoldi::add_resolvent() {
  const Equations& own = equations();
  resolvent_.solve(work_);
  Vector next{{}, std::vector<Complex>(Index{most_fields} * own.stations())};
  for (int i = 0; i < own.stations(); ++i) {
    for (int a = 0; a < own.fields[i]; ++a) {
      next.fields[most_fields * i + a] = (1 / own.screening[i][a]) * own.moment(i, a, work_.data());
    }
  }
  scale(root_);
  next.u.reserve(work_.size());
  for (const ComplexPack& values : work_) next.u.push_back(narrow(values));

  std::vector<Number> column(basis_.size());
  double left = 0;
  for (int pass = 0; pass < 2; ++pass) {
    double removed = 0;
    for (std::size_t j = 0; j < basis_.size(); ++j) {
      const Number overlap = inner(basis_[j].u, next.u);
      add_multiple(-overlap, basis_[j].u, next.u);
      for (std::size_t n = 0; n < next.fields.size(); ++n) {
        next.fields[n] -= parts(overlap) * basis_[j].fields[n];
      }
      column[j] += overlap, removed += std::norm(overlap);
    }
    left = std::sqrt(inner(next.u, next.u).real());
    if (left >= large_loss * std::sqrt(removed)) break;
  }
  left = left > 0 ? left : 1;
  for (const auto factor = static_cast<float>(1 / left); Floats& value : next.u) value *= factor;
  for (Complex& value : next.fields) value = (1 / left) * value;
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
    for (Index n = 0; n < count; ++n) {
      const Complex term = parts(coefficients[j]) * basis_[j].fields[n];
      f[n] += Number(term.re, term.im);
    }
  }
}

}  // namespace alfven::gyrokinetic
