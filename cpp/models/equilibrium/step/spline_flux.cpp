#include "models/equilibrium/step/spline_flux.hpp"

#include <algorithm>
#include <cmath>

namespace alfven::equilibrium {
namespace {

constexpr int support = Knots::support;
using Six = std::array<double, support>;

// 120 times the B-splines that cover a cell, as [power of the place in it, spline].
constexpr std::array<Six, support> powers{{{1, 26, 66, 26, 1, 0},
                                           {-5, -50, 0, 50, 5, 0},
                                           {10, 20, -60, 20, 10, 0},
                                           {-10, 20, 0, -20, 10, 0},
                                           {5, -20, 30, -20, 5, 0},
                                           {-1, 5, -10, 10, -5, 1}}};

// The B-splines that cover a point, and their derivatives up to `order`.
template <int order>
struct Cover {
  Index first;
  std::array<Six, order + 1> weights{};

  Cover(const Knots& knots, double x) {
    const double per_length = 1 / knots.spacing(), place = (x - knots.low) * per_length;
    first = place > 0 ? static_cast<Index>(std::min(place, knots.cells - 1.0)) : 0;
    const double t = place - static_cast<double>(first);
    double scale = 1.0 / 120;
    for (int d = 0; d <= order; ++d) {
      for (int power = support - 1; power >= d; --power) {
        double factor = 1;
        for (int k = 0; k < d; ++k) factor *= power - k;
        for (int i = 0; i < support; ++i)
          weights[d][i] = weights[d][i] * t + factor * powers[power][i];
      }
      for (double& weight : weights[d]) weight *= scale;
      scale *= per_length;
    }
  }
};

}  // namespace

SplineFlux::SplineFlux(const Knots& r, const Knots& z, std::span<const double> coefficients)
    : r_(r), z_(z), coefficients_(coefficients.begin(), coefficients.end()) {}

// As [order along R, order along Z].
template <int order>
std::array<std::array<double, order + 1>, order + 1> SplineFlux::derivatives(double r,
                                                                             double z) const {
  const Cover<order> across(r_, r), up(z_, z);
  std::array<std::array<double, order + 1>, order + 1> sums{};
  for (int a = 0; a <= order; ++a) {
    Six column{};
    for (int i = 0; i < support; ++i) {
      const double* row = &coefficients_[(across.first + i) * z_.splines() + up.first];
      for (int j = 0; j < support; ++j) column[j] += across.weights[a][i] * row[j];
    }
    for (int b = 0; a + b <= order; ++b) {
      for (int j = 0; j < support; ++j) sums[a][b] += column[j] * up.weights[b][j];
    }
  }
  return sums;
}

double SplineFlux::value(double r, double z) const { return derivatives<0>(r, z)[0][0]; }

SplineFlux::Sample SplineFlux::at(double r, double z) const {
  const auto d = derivatives<1>(r, z);
  return {d[0][0], d[1][0], d[0][1]};
}

SplineFlux::Curved SplineFlux::curved(double r, double z) const {
  const auto d = derivatives<2>(r, z);
  return {d[0][0], d[1][0], d[0][1], d[2][0], d[1][1], d[0][2]};
}

std::vector<std::array<double, 2>> SplineFlux::gradients() const {
  const Index rows = z_.cells + 1, splines = z_.splines();
  std::vector<std::array<double, 2>> gradients((r_.cells + 1) * rows), column(splines);
  const double per_r = 1 / (120 * 120 * r_.spacing()), per_z = 1 / (120 * 120 * z_.spacing());
  for (Index i = 0; i <= r_.cells; ++i) {
    for (Index j = 0; j < splines; ++j) {
      column[j] = {};
      for (int k = 0; k < support - 1; ++k) {
        column[j][0] += per_r * powers[1][k] * coefficients_[(i + k) * splines + j];
        column[j][1] += per_z * powers[0][k] * coefficients_[(i + k) * splines + j];
      }
    }
    for (Index j = 0; j < rows; ++j) {
      for (int k = 0; k < support - 1; ++k) {
        gradients[i * rows + j][0] += powers[0][k] * column[j + k][0];
        gradients[i * rows + j][1] += powers[1][k] * column[j + k][1];
      }
    }
  }
  return gradients;
}

void deposit(const Knots& along_r, const Knots& along_z, std::span<const double> r,
             std::span<const double> z, std::span<const double> currents, std::span<double> load) {
  for (std::size_t n = 0; n < currents.size(); ++n) {
    const Cover<0> across(along_r, r[n]), up(along_z, z[n]);
    for (int i = 0; i < support; ++i) {
      double* row = &load[(across.first + i) * along_z.splines() + up.first];
      const double share = currents[n] * across.weights[0][i];
      for (int j = 0; j < support; ++j) row[j] += share * up.weights[0][j];
    }
  }
}

}  // namespace alfven::equilibrium
