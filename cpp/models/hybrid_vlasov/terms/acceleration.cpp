#include "models/hybrid_vlasov/terms/acceleration.hpp"

#include <algorithm>

#include "models/hybrid_vlasov/step/shears.hpp"

namespace alfven::hybrid_vlasov {
namespace {

constexpr int most_populations = 32;
constexpr double leveque_courant = 0.8;

// The mean velocities of all populations of a cell, which are coupled through U.
class MeanMotion {
 public:
  MeanMotion(const Setup& setup, const Cell& cell)
      : setup_(setup), forces_(cell.forces), count_(setup.population_count()) {
    const OhmWeights weight(setup, cell);
    double total = 0;
    for (int s = 0; s < count_; ++s) {
      velocities_[s] = cell.ions[s].moments.velocity;
      total += shares_[s] = weight(setup.populations[s]) * cell.ions[s].moments.density;
      fastest_ = std::max(fastest_, std::abs(gyrofrequency(s)));
    }
    for (int s = 0; s < count_; ++s) shares_[s] = total > 0 ? shares_[s] / total : 0;
  }

  double gyrofrequency(int s) const {
    return ratio(s) * std::sqrt(dot(forces_.magnetic, forces_.magnetic));
  }
  double fastest_gyrofrequency() const { return fastest_; }
  const Vector& velocity(int s) const { return velocities_[s]; }
  void shift(int s, const Vector& by) { velocities_[s] = velocities_[s] + by; }

  // Of a particle of population s at velocity v.
  Vector acceleration(int s, const Vector& v) const {
    return acceleration(s, v, mean(velocities_));
  }

  // The equations are linear, so Runge-Kutta of fourth order is Horner's rule for the exponential.
  void advance(double duration) {
    constexpr double most_radians = 0.05;
    const int steps = static_cast<int>(std::abs(duration) * fastest_ / most_radians) + 1;
    for (int step = 0; step < steps; ++step) {
      Velocities stage = velocities_;
      for (int order = 4; order > 0; --order) {
        const Vector all = mean(stage);
        for (int s = 0; s < count_; ++s) {
          stage[s] = velocities_[s] + duration / steps / order * acceleration(s, stage[s], all);
        }
      }
      velocities_ = stage;
    }
  }

 private:
  using Velocities = std::array<Vector, most_populations>;

  double ratio(int s) const { return setup_.populations[s].charge / setup_.populations[s].mass; }

  Vector mean(const Velocities& velocities) const {
    Vector all{};
    for (int s = 0; s < count_; ++s) all = all + shares_[s] * velocities[s];
    return all;
  }

  Vector acceleration(int s, const Vector& v, const Vector& all) const {
    return ratio(s) * (cross(v - all + forces_.drift, forces_.magnetic) + forces_.pressure_field);
  }

  const Setup& setup_;
  const Forces& forces_;
  int count_;
  Velocities velocities_{};
  std::array<double, most_populations> shares_{};
  double fastest_ = 0;
};

// v' = after + linear (v - before).
AffineMap about_mean(const Population& population, const Matrix& linear, const Vector& before,
                     const Vector& after) {
  const Vector corner = after + linear * (population.lowest - before) - population.lowest;
  AffineMap map{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column)
      map[row][column] =
          linear.rows[row][column] * population.spacing[column] / population.spacing[row];
    map[row][3] = corner[row] / population.spacing[row];
  }
  return map;
}

// The time in which the fastest of the stored blocks moves by a cell, now or as it goes round.
double crossing_time(const Population& population, const Ions& ions, const MeanMotion& motion,
                     int s) {
  double fastest = 0;
  for (const Key key : ions.f.keys()) {
    Vector v;
    for (int a = 0; a < 3; ++a) {
      const bool above =
          population.velocity(a, 4 * place_of(key, a) + 2) > ions.moments.velocity[a];
      v[a] = population.velocity(a, 4 * (place_of(key, a) + int{above}));
    }
    const Vector acceleration = motion.acceleration(s, v);
    fastest = std::max(fastest, dot(acceleration, acceleration));
  }
  return std::ranges::min(population.spacing) / std::sqrt(fastest);
}

// The limited slopes do not sum to zero over the peak of f, so they drag the mean velocity towards
// the grid, which damps waves. One more, tiny, shift undoes that.
long restore_mean(const Population& population, const Vector& velocity, Ions& ions) {
  const Moments moments = moments_of(population, ions.f);
  if (moments.density <= 0) return 0;
  Shears& shears = Shears::begin(population, ions.f, true);
  shears.apply(about_mean(population, Matrix::identity(), moments.velocity, velocity));
  return shears.finish(ions.f, ions.budget);
}

// Content can pass the margin within one step, and leave none there to be seen afterwards. Tails
// below the threshold cannot amount to both a hundredth of the ions and 16 full blocks.
bool is_thrown_out(const Population& population, Ions& ions) {
  const double lost = -ions.budget[Budget::wall];
  return population.wall_margin > 0 && lost > 16 * 64 &&
         lost * population.density_unit() > 0.01 * ions.moments.density;
}

}  // namespace

bool accelerate(const Setup& setup, Cell& cell, double duration) {
  MeanMotion start(setup, cell);
  const double time = std::abs(duration);
  if (!(time * start.fastest_gyrofrequency() < most_acceleration_subcycles * setup.rotation))
    return false;
  std::array<Matrix, most_populations> stretches;
  for (int s = 0; s < setup.population_count(); ++s) {
    Ions& ions = cell.ions[s];
    const Correction correction = ions.deficit.settle(setup.populations[s], ions.moments);
    start.shift(s, correction.shift);
    stretches[s] = correction.stretch;
    ions.corrected = correction.complete;
  }
  const Vector axis = direction(cell.forces.magnetic);
  cell.swept = 0;
  for (int s = 0; s < setup.population_count(); ++s) {
    const Population& population = setup.populations[s];
    Ions& ions = cell.ions[s];
    if (ions.f.size() == 0) continue;
    const Vector push = start.acceleration(s, ions.moments.velocity);
    if (!std::isfinite(dot(push, push))) return false;
    double longest = setup.rotation / std::abs(start.gyrofrequency(s));
    if (setup.leveque)
      longest = std::min(longest, leveque_courant * crossing_time(population, ions, start, s));
    if (!(time < most_acceleration_subcycles * longest)) return false;

    // Whole subcycles first and then the rest, so that neighbouring cells stay in phase.
    MeanMotion motion = start;
    Shears& shears = Shears::begin(population, ions.f, setup.leveque);
    Vector before = ions.moments.velocity;
    double left = time;
    do {
      const double tau = std::copysign(left < 1.001 * longest ? left : longest, duration);
      motion.advance(tau);
      const Matrix linear = Matrix::rotation(axis, -start.gyrofrequency(s) * tau) *
                            ions.deficit.spreading.contraction(axis, std::abs(tau)) *
                            std::exchange(stretches[s], Matrix::identity());
      shears.apply(about_mean(population, linear, before, motion.velocity(s)));
      before = motion.velocity(s);
      left -= std::abs(tau);
    } while (left > 0);
    cell.swept += shears.finish(ions.f, ions.budget);
    if (setup.leveque) cell.swept += restore_mean(population, motion.velocity(s), ions);
    ions.thrown_out |= is_thrown_out(population, ions);

    const Vector &first = start.velocity(s), &last = motion.velocity(s);
    const Matrix turn = Matrix::rotation(axis, -start.gyrofrequency(s) * duration);
    const Matrix pressure =
        Matrix::symmetric(ions.moments.pressure) + Matrix::symmetric(ions.deficit.pressure);
    ions.exact = {{ions.moments.density, last}, (turn * pressure * turn.transposed()).upper_half()};
    ions.work = 0.5 * population.mass * ions.moments.density * dot(last - first, last + first);
  }
  return true;
}

void add_dissipated_heat(const Setup& setup, Cell& cell) {
  double pressure = 0, charge = 0;
  for (int s = 0; s < setup.population_count(); ++s) {
    pressure += cell.ions[s].moments.scalar_pressure();
    charge += setup.populations[s].charge * cell.ions[s].moments.density;
  }
  if (pressure <= 0) return;
  // Below the floor, the rest of the current is that of ions which are not there.
  const double present = std::clamp(charge / setup.least_charge_density, 0.0, 1.0);
  const double heat = present * (cell.forces.field_work - cell.forces.lorentz_work);
  for (Ions& ions : cell.ions)
    ions.deficit.add_heat(heat * ions.moments.scalar_pressure() / pressure, cell.forces.magnetic);
}

void find_deficit(const Population& population, const Vector& magnetic, double time, Ions& ions) {
  Vector reach{};  // from the mean to the farthest side of the stored blocks
  for (int a = 0; a < 3; ++a) {
    reach[a] =
        std::max(ions.exact.velocity[a] - population.velocity(a, 4 * ions.stored_box.low[a]),
                 population.velocity(a, 4 * ions.stored_box.high[a]) - ions.exact.velocity[a]);
  }
  const double lost =
      -(ions.budget[Budget::deleted] + ions.budget[Budget::wall]) * population.density_unit();
  ions.deficit.measure(population, std::exchange(ions.exact, {}), ions.moments, std::abs(lost),
                       std::ranges::max(reach));
  if (ions.corrected && time > 0)
    ions.deficit.learn_spreading(population, ions.moments, direction(magnetic), time);
}

}  // namespace alfven::hybrid_vlasov
