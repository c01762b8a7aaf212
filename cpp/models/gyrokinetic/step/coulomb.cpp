#include "models/gyrokinetic/step/coulomb.hpp"

#include <algorithm>

#include "core/array.hpp"
#include "models/gyrokinetic/step/chebyshev.hpp"

namespace alfven::gyrokinetic {

// The velocities of one species, z and mode. All of its arrays hold distributions over F.
class Coulomb::Block {
 public:
  Block(const Coulomb& owner, int species, int z, Index mode)
      : owner_(owner),
        tube_(owner.tube_),
        velocities_(owner.coefficients_.velocities()),
        operator_(tube_, owner.coefficients_, owner.tables_, species, z, mode),
        axis_{species, z, 0},
        mode_(mode),
        packs_(tube_.packs()),
        size_(Index{tube_.mu.count - 1} * packs_),
        rows_(thread_scratch<Row, Block>(tube_.mu.count) + 1),
        start_(thread_scratch<ComplexPack, Block>(5 * size_)) {
    const Species& s = tube_.species[species];
    for (int mu = 0; mu < tube_.mu.count; ++mu) {
      const Index plane = tube_.stored({species, z, mu}), at = plane * tube_.modes() + mode;
      const double e_over_t = s.charge / s.temperature, j0 = tube_.j0[at];
      const double f = owner.coefficients_.response(plane) / e_over_t;
      const double mass = f * tube_.volume[Index{z} * tube_.mu.count + mu];
      rows_[mu - 1] = {at * packs_,   f,
                       1 / f,         mu > 0 ? 1 / mass : 0,
                       e_over_t * j0, s.charge * s.density * mass * j0};
    }
  }

  // Returns the change of the fields.
  [[gnu::flatten]] Potentials advance(ComplexPack* h, const Potentials& fields, double time) {
    const std::vector<double>& series = owner_.series_[axis_.species];
    const double rate = tube_.collision_rates[axis_.species];
    // T_k - 1 and T_(k-1) - 1, applied to h; and the sum so far.
    ComplexPack *x = start_ + size_, *now = x + size_, *before = now + size_;
    ComplexPack* total = before + size_;
    load(h, fields);
    std::fill_n(now, 3 * size_, ComplexPack{});

    Potentials change{}, total_change{};
    for (std::size_t term = 0; term < series.size(); ++term) {
      if (term > 0) {
        operator_.for_each_point([&](int row, int k, Index i) {
          store(x[i], start_[i] + now[i] + of_fields(row, k, change));
        });
      }
      const double factor = (term == 0 ? -2 : -4) / rate, c = series[term];
      ComplexPack charge{}, current{};
      operator_.apply(term == 0 ? start_ : x, [&](int row, int k, const ComplexPack& loss) {
        const Index i = Index{row} * packs_ + k;
        const Pack scale = (factor * rows_[row].inverse_mass) * owner_.inverse_f_[k];
        const ComplexPack next = 2.0 * now[i] - before[i] + scale * loss;
        store(before[i], next);
        store(total[i], total[i] + c * next);
        charge += (rows_[row].charge * velocities_[k].f) * next;
        current += (rows_[row].charge * velocities_[k].v_f) * next;
      });
      std::swap(now, before);
      const Index point = axis_.z * tube_.modes() + mode_;
      change = {tube_.phi_response[point] * sum(charge),
                (tube_.a_response[point] * thermal_speed()) * sum(current)};
      total_change = {total_change.phi + c * change.phi, total_change.a + c * change.a};
    }
    follow_on_axis(h, fields, total, time);
    operator_.for_each_point([&](int row, int k, Index i) { add(h, row, k, total[i]); });
    return total_change;
  }

  // -I[conj(g) C / F].
  [[gnu::flatten]] double loss_of_entropy(const ComplexPack* h, const Potentials& fields) {
    load(h, fields);
    const Complex left_out = tube_.gyro_collisions ? Complex{} : fields.phi;
    Pack total{};
    operator_.apply(start_, [&](int row, int k, const ComplexPack& loss) {
      total += dot(start_[Index{row} * packs_ + k] + rows_[row].e_j0_over_t * left_out, loss);
    });
    return sum(total);
  }

 private:
  // Row -1 is u = 0. `f` is the Maxwellian's factor of u, and `mass` that times the volume.
  struct Row {
    Index first;  // in h
    double f, inverse_f, inverse_mass, e_j0_over_t, charge;
  };

  double thermal_speed() const { return tube_.species[axis_.species].thermal_speed; }

  // (g - h) / F, or without the finite Larmor radius (f - h) / F.
  ALFVEN_INLINE ComplexPack of_fields(int row, int k, const Potentials& fields) const {
    const double response = rows_[row].e_j0_over_t;
    return (tube_.gyro_collisions ? response : 0) * fields.phi -
           velocities_[k].v * ((response * thermal_speed()) * fields.a);
  }

  ALFVEN_INLINE ComplexPack x_of(const ComplexPack* h, int row, int k,
                                 const Potentials& fields) const {
    return (rows_[row].inverse_f * owner_.inverse_f_[k]) * h[rows_[row].first + k] +
           of_fields(row, k, fields);
  }

  void load(const ComplexPack* h, const Potentials& fields) {
    operator_.for_each_point([&](int row, int k, Index i) {
      prefetch(h[rows_[row].first + k], packs_);  // the next mode
      store(start_[i], x_of(h, row, k, fields));
    });
  }

  ALFVEN_INLINE void add(ComplexPack* h, int row, int k, const ComplexPack& change) const {
    h[rows_[row].first + k] += (rows_[row].f * velocities_[k].f) * change;
  }

  // The row u = 0 changes as the even polynomial through the next three does, and relaxes to it at
  // the rate of diffusion over one cell.
  void follow_on_axis(ComplexPack* h, const Potentials& fields, const ComplexPack* change,
                      double time) const {
    const Index level = Index{axis_.species} * tube_.z.count + axis_.z;
    for (int k = 0; k < packs_; ++k) {
      const auto on_axis = [&](const ComplexPack* x) {
        return 1.5 * x[k] - 0.6 * x[packs_ + k] + 0.1 * x[2 * packs_ + k];
      };
      const Pack relaxed = time * owner_.tables_.axis_rate[level * packs_ + k];
      const ComplexPack excess = x_of(h, -1, k, fields) - on_axis(start_);
      add(h, -1, k, on_axis(change) - (relaxed / (1 + relaxed)) * excess);
    }
  }

  const Coulomb& owner_;
  const Tube& tube_;
  const Velocities* velocities_;
  CoulombOperator operator_;
  Plane axis_;
  Index mode_;
  int packs_;
  Index size_;
  Row* rows_;
  ComplexPack* start_;  // x before the step, and room for four more arrays
};

Coulomb::Coulomb(const Tube& tube, const Coefficients& coefficients, const CoulombTables& tables)
    : tube_(tube), coefficients_(coefficients), tables_(tables), series_(tube.species.size()) {
  for (int k = 0; k < tube.packs(); ++k) {
    const Velocities& at = coefficients.velocities()[k];
    inverse_f_.push_back(at.owned / (at.f + (1.0 - at.owned)));
  }
}

void Coulomb::advance(ComplexPack* h, const Potentials* fields, double time, Order order) {
  const int count = tube_.species_count();
  for (int s = 0; s < count; ++s) {
    chebyshev_exponential(tube_.collision_rates[s] * time, series_[s]);
  }
  parallel_for(tube_.z.count * tube_.modes(), [&](Index point) {
    Potentials local = fields[point];
    for (int turn = 0; turn < count; ++turn) {
      const int s = order == Order::forwards ? turn : count - 1 - turn;
      if (series_[s].empty()) continue;
      Block block(*this, s, static_cast<int>(point / tube_.modes()), point % tube_.modes());
      const Potentials change = block.advance(h, local, time);
      local = {local.phi + change.phi, local.a + change.a};
    }
  });
}

std::vector<double> Coulomb::dissipation(const ComplexPack* h, const Potentials* fields) const {
  const Index points = tube_.z.count * tube_.modes();
  std::vector<double> rates(tube_.species_count() * points);
  parallel_for(std::ssize(rates), [&](Index task) {
    const Index point = task % points;
    const int s = static_cast<int>(task / points), z = static_cast<int>(point / tube_.modes());
    Block block(*this, s, z, point % tube_.modes());
    rates[task] = -tube_.line_weight[z] * tube_.species[s].density * tube_.species[s].temperature *
                  block.loss_of_entropy(h, fields[point]);
  });
  return rates;
}

}  // namespace alfven::gyrokinetic
