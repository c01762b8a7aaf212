#include "models/hybrid_vlasov/step/deficit.hpp"

#include <algorithm>

namespace alfven::hybrid_vlasov {
namespace {

// Norms of the stretch less the identity. With the first, a cell still lands in three at most.
constexpr double most_in_a_step = 0.15, most_outstanding = 0.5;
constexpr double most_contraction = 0.1, learning_rate = 1;
constexpr double most_shift = 0.25;  // velocity cells

// The share of a size that is left once an allowance has been taken off it.
double beyond(double size, double allowance) { return size > allowance ? 1 - allowance / size : 0; }

double within(double size, double bound) { return size > bound ? bound / size : 1; }

// Even a beam in one velocity cell has that cell's spread, so this always has an inverse.
Matrix pressure_with_cells(const Population& population, const Moments& moments) {
  const Matrix cell = Matrix::diagonal(population.spacing);
  return Matrix::symmetric(moments.pressure) + population.mass * moments.density / 12 * cell * cell;
}

}  // namespace

Matrix Spreading::contraction(const Vector& axis, double time) const {
  const auto factor = [time](double rate) { return 1 - std::min(rate * time, most_contraction); };
  return factor(across) * Matrix::identity() +
         (factor(along) - factor(across)) * Matrix::outer(axis);
}

void Deficit::measure(const Population& population, const Moments& exact, const Moments& actual,
                      double lost, double fastest) {
  if (exact.density <= 0 || actual.density <= 0) {
    *this = {};
    return;
  }
  flux = actual.density * (exact.velocity - actual.velocity);
  flux = beyond(std::sqrt(dot(flux, flux)), lost * fastest) * flux;
  const Matrix lacking = actual.density / exact.density * Matrix::symmetric(exact.pressure) -
                         Matrix::symmetric(actual.pressure);
  const double cooling = lacking.trace();
  const double share =
      cooling > 0 ? beyond(cooling, lost * population.mass * fastest * fastest) : 1;
  pressure = (share * lacking).upper_half();
}

void Deficit::learn_spreading(const Population& population, const Moments& actual,
                              const Vector& axis, double time) {
  if (actual.density <= 0) return;
  const Matrix parallel = Matrix::outer(axis), lacking = Matrix::symmetric(pressure),
               whole = pressure_with_cells(population, actual);
  const auto learn = [&](double& rate, const Matrix& projection) {
    if (projection.trace() == 0) return;
    const double strain = (projection * lacking).trace() / (2 * (projection * whole).trace());
    rate = std::clamp(rate - learning_rate * strain / time, 0.0, most_outstanding / time);
  };
  learn(spreading.along, parallel);
  learn(spreading.across, Matrix::identity() - parallel);
}

void Deficit::add_heat(double energy, const Vector& magnetic) {
  const Matrix across = Matrix::identity() - Matrix::outer(direction(magnetic));
  pressure = (Matrix::symmetric(pressure) + 2 * energy / across.trace() * across).upper_half();
}

// To first order, 1 + G takes P to P + G P + P G^T, so G = deficit P^-1 / 2.
Correction Deficit::settle(const Population& population, const Moments& moments) {
  if (moments.density <= 0) return *this = {}, Correction{};
  const Vector& h = population.spacing;
  flux =
      within(std::sqrt(dot(flux, flux)), most_shift * std::ranges::min(h) * moments.density) * flux;

  const Matrix whole = pressure_with_cells(population, moments);
  const double unit = 1 / whole.trace();  // keeps the determinant within range
  const Matrix strain = unit / 2 * Matrix::symmetric(pressure) * (unit * whole).inverse();
  const double size = (Matrix::diagonal(h).inverse() * strain * Matrix::diagonal(h)).norm();
  for (double& component : pressure) component *= within(size, most_outstanding);
  return {1 / moments.density * flux, Matrix::identity() + within(size, most_in_a_step) * strain,
          size <= most_in_a_step};
}

}  // namespace alfven::hybrid_vlasov
