#include "models/gyrokinetic/step/coulomb.hpp"

#include <algorithm>

#include "models/gyrokinetic/step/chebyshev.hpp"
#include "models/gyrokinetic/step/coulomb_recoil.hpp"

namespace alfven::gyrokinetic {
namespace {

// A slower partner in the series: T_k - 1, T_(k-1) - 1 and the sum so far, as its amplitudes.
struct Partner {
  Recoil recoil;
  Three<Complex> now{}, before{}, total{};
  Three<Complex> loss{};  // of the last evaluation
};

// The calling thread's list, emptied. It keeps its room, so a warm step allocates nothing.
template <class T>
std::vector<T>& thread_list(Index most) {
  thread_local std::vector<T> list;
  list.clear();
  list.reserve(most);
  return list;
}

}  // namespace

// All species at one z and mode. Its arrays hold distributions over F.
class Coulomb::Point {
 public:
  Point(const Coulomb& owner, Index point, FieldView fields)
      : tube_(owner.tube_),
        tables_(owner.tables_),
        count_(tube_.species_count()),
        pairs_(tables_.first_pair.back()),
        point_(point),
        z_(static_cast<int>(point / tube_.modes())),
        size_(Index{tube_.mu.count - 1} * tube_.packs()),
        fields_(fields.at(z_, point % tube_.modes())),
        factors_(tables_.factors.data() + Index{tables_.level[z_]} * pairs_),
        blocks_(thread_list<CoulombBlock>(count_)),
        partners_(thread_list<Partner>(count_)),
        terms_(thread_list<MomentTerm>(count_ + 1)),
        weights_(thread_scratch<MomentWeights, Point>((pairs_ + 2 * count_) * size_)),
        start_(thread_scratch<ComplexPack, Point>(5 * size_)) {
    auto* rows = thread_scratch<CoulombBlock::Row, Point>(Index{count_} * tube_.mu.count);
    const bool exchanges = std::ranges::any_of(tables_.reverse, [](int pair) { return pair >= 0; });
    for (int s = 0; s < count_; ++s) {
      blocks_.emplace_back(tube_, tables_, owner.speeds_.data(), s, z_, point % tube_.modes(),
                           rows + Index{s} * tube_.mu.count);
      for (int pair = tables_.first_pair[s]; pair < tables_.first_pair[s + 1]; ++pair) {
        blocks_[s].collisions.weigh_losses(pair, losses(pair));
      }
      if (exchanges) blocks_[s].collisions.weigh_moments(moments(s));
    }
  }

  // The turn of one species.
  [[gnu::flatten]] void advance(ComplexPack* h, int s, std::span<const double> series,
                                double time) {
    const CoulombBlock& block = blocks_[s];
    // T_k - 1 and T_(k-1) - 1, applied to h; and the sum so far.
    ComplexPack *x = start_ + size_, *now = x + size_, *before = now + size_;
    ComplexPack* total = before + size_;
    load(h, s);
    block.relax_axis(h, start_, block.in_x(fields_), time);
    std::fill_n(now, 3 * size_, ComplexPack{});

    LocalFields change{};
    for (std::size_t term = 0; term < series.size(); ++term) {
      if (term > 0) {
        const LocalFields in_x = block.in_x(change);
        block.collisions.for_each_point([&](int row, int k, Index i) {
          store(x[i], start_[i] + now[i] + block.shape(row, k, in_x));
        });
      }
      const double factor = (term == 0 ? -2 : -4) / tube_.collision_rates[s], c = series[term];
      ComplexPack of_j0{}, of_v_j0{}, of_w{};
      apply(s, term == 0 ? start_ : x, change, [&](int row, int k, const ComplexPack& loss) {
        const Index i = Index{row} * tube_.packs() + k;
        const ComplexPack next =
            2.0 * now[i] - before[i] + (factor * block.inverse_mass(row, k)) * loss;
        store(before[i], next);
        store(total[i], total[i] + c * next);
        const CoulombBlock::Row& at = block.row(row);
        of_j0 += ((at.mass * at.j0) * block.speeds(k).f) * next;
        of_v_j0 += ((at.mass * at.j0) * block.speeds(k).v_f) * next;
        of_w += ((at.mass * at.w) * block.speeds(k).f) * next;
      });
      std::swap(now, before);
      LocalSources sources{};
      block.add_sources(sources, sum(of_j0), sum(of_v_j0), sum(of_w));
      for (Partner& one : partners_) {
        for (int m = 0; m < 3; ++m) {
          one.before[m] = 2.0 * one.now[m] - one.before[m] + factor * one.loss[m];
          one.total[m] += c * one.before[m];
        }
        std::swap(one.now, one.before);
        one.recoil.add_sources(sources, one.now);
      }
      change = sources.solved(tube_, point_);
      fields_.add(c, change);
    }
    block.add(h, total);
    for (const Partner& one : partners_) one.recoil.add(h, one.total, x);
  }

  // Adds the turn's I[conj(g) C / F] to the rate of each species.
  [[gnu::flatten]] void add_entropy_rates(const ComplexPack* h, int s, double* rates) {
    const auto left_out = [&](const CoulombBlock& block) {  // g / F - x
      LocalFields factors = block.felt(fields_);
      factors.add(-1, block.in_x(fields_));
      return factors;
    };
    load(h, s);
    const CoulombBlock& block = blocks_[s];
    const LocalFields rest = left_out(block);
    Pack total{};
    apply(s, start_, {}, [&](int row, int k, const ComplexPack& loss) {
      total += dot(start_[Index{row} * tube_.packs() + k] + block.shape(row, k, rest), loss);
    });
    rates[s] -= sum(total);
    for (const Partner& one : partners_) {
      const Three<Complex> q = one.recoil.moments({}, left_out(one.recoil.block()));
      for (int m = 0; m < 3; ++m) {
        rates[&one.recoil.block() - blocks_.data()] -= dot(q[m], one.loss[m]);
      }
    }
  }

 private:
  MomentWeights* losses(int pair) const { return weights_ + pair * size_; }
  MomentWeights* moments(int s) const { return weights_ + (pairs_ + s) * size_; }

  // x of one species, and its slower partners.
  void load(const ComplexPack* h, int s) {
    const LocalFields in_x = blocks_[s].in_x(fields_);
    blocks_[s].collisions.for_each_point(
        [&](int row, int k, Index i) { store(start_[i], blocks_[s].x_of(h, row, k, in_x)); });
    partners_.clear();
    needs_moments_ = false;
    for (int pair = tables_.first_pair[s]; pair < tables_.first_pair[s + 1]; ++pair) {
      const int other = tables_.partner[pair], reverse = tables_.reverse[pair];
      if (reverse < 0) continue;
      partners_.push_back({Recoil(blocks_[other], factors_[reverse], losses(reverse),
                                  moments(other), h, fields_, moments(count_ + other))});
      needs_moments_ |= factors_[pair].theta_excess[0] != 0;
    }
  }

  // Hands the loss of species s to `take`, and sets those of its partners. The fields have changed
  // by `change` since the load.
  template <class Take>
  ALFVEN_INLINE void apply(int s, const ComplexPack* x, const LocalFields& change,
                           const Take& take) {
    const CoulombOperator& collisions = blocks_[s].collisions;
    const Three<Complex> p = needs_moments_ ? collisions.moments(moments(s), x) : Three<Complex>{};
    MomentTerm of_p{moments(s), {}};
    Partner* partner = partners_.data();
    terms_.clear();
    for (int pair = tables_.first_pair[s]; pair < tables_.first_pair[s + 1]; ++pair) {
      const auto& [inverse_norm, strength, theta_excess, ratio] = factors_[pair];
      Three<Complex> r = collisions.moments(losses(pair), x), slip{};
      for (int m = 0; m < 3; ++m) r[m] = inverse_norm[m] * r[m];
      if (tables_.reverse[pair] >= 0) {
        const Recoil& recoil = partner->recoil;
        const Three<Complex> q = recoil.moments(partner->now, recoil.block().in_x(change));
        for (int m = 0; m < 3; ++m) {
          slip[m] = r[m] + theta_excess[m] * p[m] - ratio[m] * q[m];
          partner->loss[m] = (-recoil.factors().strength[m] / ratio[m]) * slip[m];
          of_p.amount[m] += (strength[m] * theta_excess[m]) * slip[m];
        }
        ++partner;
      }
      MomentTerm& term = terms_.emplace_back(losses(pair));
      for (int m = 0; m < 3; ++m)
        term.amount[m] = (strength[m] * inverse_norm[m]) * (slip[m] - r[m]);
    }
    if (needs_moments_) terms_.push_back(of_p);
    collisions.apply(x, terms_, take);
  }

  const Tube& tube_;
  const CoulombTables& tables_;
  int count_, pairs_;
  Index point_;
  int z_;
  Index size_;
  LocalFields fields_;
  const PairFactors* factors_;
  std::vector<CoulombBlock>& blocks_;
  std::vector<Partner>& partners_;  // of the species whose turn it is
  std::vector<MomentTerm>& terms_;
  MomentWeights* weights_;      // R of each pair, p of each species, and Q of each partner
  ComplexPack* start_;          // x before the turn, and room for four more arrays
  bool needs_moments_ = false;  // p counts only if the temperatures differ
};

Coulomb::Coulomb(const Tube& tube, const CoulombTables& tables)
    : tube_(tube), tables_(tables), speeds_(tube.packs()), series_(tube.species.size()) {
  for (int i = 0; i < tube.v.count; ++i) {
    Speeds& at = speeds_[i / lanes];
    const int lane = i % lanes;
    at.v[lane] = tube.speed(i);
    at.f[lane] = tube.maxwellian(i);
    at.v_f[lane] = tube.speed(i) * tube.maxwellian(i);
    at.inverse_f[lane] = 1 / tube.maxwellian(i);
  }
}

void Coulomb::advance(ComplexPack* h, FieldView fields, double time, Order order) {
  const int count = tube_.species_count();
  for (int s = 0; s < count; ++s) {
    chebyshev_exponential(tube_.collision_rates[s] * time, series_[s]);
  }
  parallel_for(tube_.z.count * tube_.modes(), [&](Index index) {
    Point point(*this, index, fields);
    for (int turn = 0; turn < count; ++turn) {
      const int s = order == Order::forwards ? turn : count - 1 - turn;
      if (!series_[s].empty()) point.advance(h, s, series_[s], time);
    }
  });
}

std::vector<double> Coulomb::dissipation(const ComplexPack* h, FieldView fields) const {
  const int count = tube_.species_count();
  std::vector<double> rates(tube_.z.count * tube_.modes() * count);
  parallel_for(tube_.z.count * tube_.modes(), [&](Index index) {
    Point point(*this, index, fields);
    double* own = &rates[index * count];
    for (int s = 0; s < count; ++s) point.add_entropy_rates(h, s, own);
    for (int s = 0; s < count; ++s) {
      const Species& species = tube_.species[s];
      own[s] *= tube_.line_weight[index / tube_.modes()] * species.density * species.temperature;
    }
  });
  return rates;
}

}  // namespace alfven::gyrokinetic
