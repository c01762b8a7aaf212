#include "models/gyrokinetic/step/coulomb.hpp"

#include <algorithm>

#include "core/array.hpp"
#include "models/gyrokinetic/step/chebyshev.hpp"

namespace alfven::gyrokinetic {
namespace {

// The fields at one z and mode.
struct Local {
  Complex phi, a, b;

  static Local at(Fields& fields, Index point) {
    const auto [phi, a] = fields.owned()[point];
    return {phi, a, fields.owned_b().empty() ? Complex{} : fields.owned_b()[point]};
  }

  void add(double factor, const Local& other) {
    phi += factor * other.phi, a += factor * other.a, b += factor * other.b;
  }
};

template <class Body>
auto with_compressible(const Tube& tube, const Body& body) {
  return tube.compressible ? body(std::true_type{}) : body(std::false_type{});
}

}  // namespace

// The velocities of one species, z and mode. All of its arrays hold distributions over F.
template <bool Compressible>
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
      const double w = Compressible ? tube_.w[at] : 0;
      const double f = owner.coefficients_.response(plane) / e_over_t;
      const double mass = f * tube_.volume[Index{z} * tube_.mu.count + mu];
      rows_[mu - 1] = {at * packs_,   f,
                       1 / f,         mu > 0 ? 1 / mass : 0,
                       e_over_t * j0, s.charge * s.density * mass * j0,
                       e_over_t * w,  s.charge * s.density * mass * w};
    }
  }

  // Returns the change of the fields.
  [[gnu::flatten]] Local advance(ComplexPack* h, const Local& fields, double time) {
    const std::vector<double>& series = owner_.series_[axis_.species];
    const double rate = tube_.collision_rates[axis_.species];
    // T_k - 1 and T_(k-1) - 1, applied to h; and the sum so far.
    ComplexPack *x = start_ + size_, *now = x + size_, *before = now + size_;
    ComplexPack* total = before + size_;
    load(h, fields);
    std::fill_n(now, 3 * size_, ComplexPack{});

    Local change{}, total_change{};
    for (std::size_t term = 0; term < series.size(); ++term) {
      if (term > 0) {
        operator_.for_each_point([&](int row, int k, Index i) {
          store(x[i], start_[i] + now[i] + of_fields(row, k, change));
        });
      }
      const double factor = (term == 0 ? -2 : -4) / rate, c = series[term];
      ComplexPack charge{}, current{}, pressure{};
      operator_.apply(term == 0 ? start_ : x, [&](int row, int k, const ComplexPack& loss) {
        const Index i = Index{row} * packs_ + k;
        const Pack scale = (factor * rows_[row].inverse_mass) * owner_.inverse_f_[k];
        const ComplexPack next = 2.0 * now[i] - before[i] + scale * loss;
        store(before[i], next);
        store(total[i], total[i] + c * next);
        charge += (rows_[row].charge * velocities_[k].f) * next;
        current += (rows_[row].charge * velocities_[k].v_f) * next;
        if constexpr (Compressible) pressure += (rows_[row].pressure * velocities_[k].f) * next;
      });
      std::swap(now, before);
      const Index point = axis_.z * tube_.modes() + mode_;
      change.phi = tube_.phi_response[point] * sum(charge);
      change.a = (tube_.a_response[point] * thermal_speed()) * sum(current);
      if constexpr (Compressible) {
        std::tie(change.phi, change.b) = phi_and_b(tube_, point, sum(charge), sum(pressure));
      }
      total_change.add(c, change);
    }
    follow_on_axis(h, fields, total, time);
    operator_.for_each_point([&](int row, int k, Index i) { add(h, row, k, total[i]); });
    return total_change;
  }

  // -I[conj(g) C / F].
  [[gnu::flatten]] double loss_of_entropy(const ComplexPack* h, const Local& fields) {
    load(h, fields);
    const double left_out = tube_.gyro_collisions ? 0 : 1;
    Pack total{};
    operator_.apply(start_, [&](int row, int k, const ComplexPack& loss) {
      total += dot(start_[Index{row} * packs_ + k] + left_out * of_psi(row, fields), loss);
    });
    return sum(total);
  }

 private:
  // Row -1 is u = 0. `f` is the Maxwellian's factor of u, and `mass` that times the volume.
  struct Row {
    Index first;  // in h
    double f, inverse_f, inverse_mass, e_j0_over_t, charge, e_w_over_t, pressure;
  };

  double thermal_speed() const { return tube_.species[axis_.species].thermal_speed; }

  // (g - f) / F.
  ALFVEN_INLINE Complex of_psi(int row, const Local& fields) const {
    const Complex of_phi = rows_[row].e_j0_over_t * fields.phi;
    return Compressible ? of_phi + rows_[row].e_w_over_t * fields.b : of_phi;
  }

  // (g - h) / F, or without the finite Larmor radius (f - h) / F.
  ALFVEN_INLINE ComplexPack of_fields(int row, int k, const Local& fields) const {
    const double response = rows_[row].e_j0_over_t;
    return (tube_.gyro_collisions ? of_psi(row, fields) : Complex{}) -
           velocities_[k].v * ((response * thermal_speed()) * fields.a);
  }

  ALFVEN_INLINE ComplexPack x_of(const ComplexPack* h, int row, int k, const Local& fields) const {
    return (rows_[row].inverse_f * owner_.inverse_f_[k]) * h[rows_[row].first + k] +
           of_fields(row, k, fields);
  }

  void load(const ComplexPack* h, const Local& fields) {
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
  void follow_on_axis(ComplexPack* h, const Local& fields, const ComplexPack* change,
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

void Coulomb::advance(ComplexPack* h, Fields& fields, double time, Order order) {
  const int count = tube_.species_count();
  for (int s = 0; s < count; ++s) {
    chebyshev_exponential(tube_.collision_rates[s] * time, series_[s]);
  }
  parallel_for(tube_.z.count * tube_.modes(), [&](Index point) {
    Local local = Local::at(fields, point);
    for (int turn = 0; turn < count; ++turn) {
      const int s = order == Order::forwards ? turn : count - 1 - turn;
      if (series_[s].empty()) continue;
      const int z = static_cast<int>(point / tube_.modes());
      local.add(
          1, with_compressible(tube_, [&](auto compressible) {
            return Block<compressible>(*this, s, z, point % tube_.modes()).advance(h, local, time);
          }));
    }
  });
}

std::vector<double> Coulomb::dissipation(const ComplexPack* h, Fields& fields) const {
  const Index points = tube_.z.count * tube_.modes();
  std::vector<double> rates(tube_.species_count() * points);
  parallel_for(std::ssize(rates), [&](Index task) {
    const Index point = task % points;
    const int s = static_cast<int>(task / points), z = static_cast<int>(point / tube_.modes());
    const double loss = with_compressible(tube_, [&](auto compressible) {
      Block<compressible> block(*this, s, z, point % tube_.modes());
      return block.loss_of_entropy(h, Local::at(fields, point));
    });
    rates[task] =
        -tube_.line_weight[z] * tube_.species[s].density * tube_.species[s].temperature * loss;
  });
  return rates;
}

}  // namespace alfven::gyrokinetic
