#include "models/gyrokinetic/simulation.hpp"

#include "models/gyrokinetic/step/responses.hpp"
#include "models/gyrokinetic/step/rows.hpp"

namespace alfven::gyrokinetic {
namespace {

// Hands dh/dt on these ky rows of a plane to `sink`: the linear terms, and the bracket if any.
template <class P, class Sink>
[[gnu::flatten]] void sweep_rows(const State& state, Plane plane, int first_ky, int end_ky,
                                 const ComplexPack* bracket, Sink sink) {
  const int packs = state.tube.packs();
  const Velocities* velocities = state.coefficients.velocities();
  const LinearTerms& terms = state.coefficients.terms(plane);
  // In a linear run a plane may be one row, and the terms' tables are then a stream of their own.
  terms.for_each<P>([](const auto& term) ALFVEN_INLINE_LAMBDA {
    const char* in_next_plane = reinterpret_cast<const char*>(&term) + sizeof(LinearTerms);
    for (std::size_t byte = 0; byte < sizeof(term); byte += 64) {
      __builtin_prefetch(in_next_plane + byte);
    }
    __builtin_prefetch(in_next_plane + sizeof(term) - 1);
  });
  for_each_row<P>(state, plane, first_ky, end_ky, [&](const auto& here, auto& reader) {
    const auto linear_rate = terms.row(here, all_terms);
    for (int k = 0; k < packs; ++k) {
      const Index i = here.mode * packs + k;
      reader.prefetch_beyond(k);
      const auto h = reader.next(k);
      ComplexPack dh_dt = linear_rate(velocities[k], h);
      if (bracket != nullptr) {
        prefetch(bracket[i]);
        dh_dt += bracket[i];
      }
      sink.take(i, velocities[k], h.centre, dh_dt);
    }
    sink.end_row(here.mode);
  });
}

// A copy of h that begins so many thirds into a page. That keeps the copies apart in the first
// cache, where the nine planes of a stencil may already share one set.
std::span<ComplexPack> allocate(Array<ComplexPack>& storage, const Tube& tube, Index thirds) {
  const Index size = tube.stored_planes() * tube.plane_size();
  const Index offset = thirds * Index{4096 / sizeof(ComplexPack) / 3};
  storage = Array<ComplexPack>(offset + size);
  return {storage.data() + offset, static_cast<std::size_t>(size)};
}

struct Store {
  ComplexPack* dh_dt;

  ALFVEN_INLINE void take(Index i, const Velocities& /*at*/, const ComplexPack& /*h*/,
                          const ComplexPack& value) const {
    dh_dt[i] = value;
  }
  ALFVEN_INLINE void end_row(Index /*mode*/) {}
};

}  // namespace

Solver::Solver(const Setup& setup, const Ranks& ranks, Timers& timers, CollisionSetup collisions)
    : tube_(setup),
      ranks_(ranks),
      timers_(timers),
      coefficients_(tube_),
      fields_(tube_, coefficients_, ranks),
      bracket_(tube_.nonlinear ? std::make_unique<Bracket>(tube_) : nullptr),
      sweep_(tube_, ranks, timers, bracket_ ? bracket_->planes_per_vector() : tube_.mu.count),
      h_(allocate(storage_[0], tube_, 0)),
      next_h_(allocate(storage_[1], tube_, 1)),
      register_(allocate(storage_[2], tube_, 2)),
      speeds_(sweep_.groups().size()) {
  if (bracket_ && tube_.ky.is_split()) {
    transposed_ = std::make_unique<TransposedBracket>(tube_, ranks, timers, *bracket_, sweep_);
  }
  if (collisions.tables != nullptr) coulomb_.emplace(tube_, ranks, collisions);
  if (tube_.keeping_permittivity > 0) keeper_.emplace(tube_, coefficients_, ranks);
  tabulate_responses(tube_, ranks.velocities);
}

void Solver::step(double dt) {
  if (tube_.shearing_rate != 0) timers_.time(phase::fields, [&] { shear(dt); });
  // The halves on either side of the border between two steps can as well be taken as one.
  const bool halves = tube_.scheme != Scheme::conservative;
  if (coulomb_ && halves) collide(dt / 2, Order::forwards);
  stage(gill_stages[0], dt);
  stage(gill_stages[1], dt);
  measures_charge_ = keeper_.has_value();  // h is that of the middle of the step
  stage(gill_stages[2], dt);
  measures_charge_ = false;
  if (keeper_) {  // by way of the register, which the last stage adds to h
    const double time = dt / gill_stages[3].b;
    timers_.time(phase::linear_terms, [&] { keeper_->give_back(register_.data(), time); });
  }
  stage(gill_stages[3], dt);
  if (coulomb_) collide(halves ? dt / 2 : dt, Order::backwards);
}

void Solver::set_shear_clock(const ShearClock& clock) {
  shear_clock_ = clock;
  turn_wavenumbers(tube_, clock.middle);
  tabulate_responses(tube_, ranks_.velocities);
  if (coulomb_) coulomb_->follow_wavenumbers();
}

void Solver::shear(double dt) {
  earlier_moves_ = tube_.kx_moves;
  set_shear_clock({shear_clock_.time + dt, shear_clock_.time + dt / 2});
  const Index row = Index{tube_.nkx} * tube_.packs();
  if (earlier_moves_ != tube_.kx_moves) {
    parallel_for(tube_.stored_planes() * tube_.ky.count, [&](Index i) {
      const Index ky = i % tube_.ky.count, places = tube_.kx_moves[ky] - earlier_moves_[ky];
      move_along(std::span(&h_[i * row], row), places * tube_.packs());
    });
  }
  solve_for_fields();
}

void Solver::collide(double time, Order order) {
  timers_.time(phase::collisions, [&] {
    if (coulomb_) coulomb_->advance(h_, fields_, time, order);
    solve_for_fields();
  });
}

// Needed after a change of h outside the stages, which take the moments as they write it.
void Solver::solve_for_fields() {
  const int packs = tube_.packs();
  parallel_for(std::ssize(sweep_.groups()), [&](Index task) {
    const Group& group = sweep_.groups()[task];
    for (int i = 0; i < group.count; ++i) {
      Moments moments = fields_.moments(group.plane(i));
      const ComplexPack* h = &h_[tube_.stored(group.plane(i)) * tube_.plane_size()];
      for (Index mode = 0; mode < tube_.modes(); ++mode) {
        for (int k = 0; k < packs; ++k) moments.add(coefficients_.velocities()[k], *h++);
        moments.end_row(mode);
      }
    }
  });
  fields_.solve();
}

void Solver::stage(const Stage& stage, double dt) {
  timers_.time(phase::linear_terms, [&] { advance_h(stage, dt, bracket_ != nullptr); });
  timers_.time(phase::fields, [&] { fields_.solve(); });
}

void Solver::advance_h(const Stage& stage, double dt, bool with_bracket) {
  if (tube_.z_filter) {
    right_hand_side(with_bracket, [&](Plane plane) {
      return Store{&next_h_[tube_.stored(plane) * tube_.plane_size()]};
    });
    filtered_update(stage, dt);
  } else {
    right_hand_side(with_bracket,
                    [&](Plane plane) { return update_of(plane, stage, dt, next_h_.data()); });
    std::swap(h_, next_h_);
  }
}

void Solver::run_alone(std::string_view phase, double dt) {
  if (phase == "linear_terms") advance_h(gill_stages[0], dt, false);
  if (phase == "fields") fields_.solve();
  if (phase == "collisions") collide(dt / 2, Order::forwards);
  if (phase != "bracket" || !bracket_) return;
  const State now = state(h_.data());
  sweep_.run(h_.data(), [&](Index task) {
    const Group& group = sweep_.groups()[task];
    bracket_->prepare(now, group);
    for (int i = 0; i < group.count; ++i) {
      bracket_->evaluate(now, group, i,
                         &next_h_[tube_.stored(group.plane(i)) * tube_.plane_size()]);
    }
  });
  std::swap(h_, next_h_);
}

// One sweep over h that hands dh/dt on each plane to make_sink(plane).
template <class MakeSink>
void Solver::right_hand_side(bool with_bracket, const MakeSink& make_sink) {
  const State now = state(h_.data());
  const auto finish = [&](Plane plane, int first_ky, int end_ky, const ComplexPack* bracket) {
    with_least_physics(tube_, plane.species, [&]<class P>(P) {
      sweep_rows<P>(now, plane, first_ky, end_ky, bracket, make_sink(plane));
    });
    if (keeper_ && measures_charge_) keeper_->measure(now, plane, first_ky, end_ky);
  };
  if (transposed_) {
    sweep_.start_halos(h_.data());
    speeds_[0] = transposed_->run(now, [&](Plane plane, int ky, const ComplexPack* term) {
      finish(plane, ky, ky + 1, term);
    });
    return;
  }
  sweep_.run(h_.data(), [&](Index task) {
    const Group& group = sweep_.groups()[task];
    for (int i = 0; i < group.count; ++i) {
      ComplexPack* term = nullptr;
      if (with_bracket) {
        const Timers::Scope timed(timers_, phase::bracket);
        if (i == 0) speeds_[task] = bracket_->prepare(now, group);
        term = thread_scratch<ComplexPack, Solver>(tube_.plane_size());
        bracket_->evaluate(now, group, i, term);
      }
      finish(group.plane(i), 0, tube_.ky.count, term);
    }
  });
}

StageUpdate Solver::update_of(Plane plane, const Stage& stage, double dt, ComplexPack* new_h) {
  const Index first = tube_.stored(plane) * tube_.plane_size();
  return {stage, dt, new_h + first, &register_[first], fields_.moments(plane)};
}

// Smooths the stored dh/dt along z with the weights (-1, 4, 10, 4, -1) / 16, and updates h in
// place.
void Solver::filtered_update(const Stage& stage, double dt) {
  constexpr Around<double, 2> weights{-1 / 16., 4 / 16., 10 / 16., 4 / 16., -1 / 16.};
  const State dh_dt = state(next_h_.data());
  const int packs = tube_.packs();
  sweep_.run(next_h_.data(), [&](Index task) {
    const Group& group = sweep_.groups()[task];
    for (int i = 0; i < group.count; ++i) {
      const Stencil stencil(dh_dt, group.plane(i), LineEnd::zero);
      StageUpdate update = update_of(group.plane(i), stage, dt, h_.data());
      for (int mode = 0; mode < tube_.modes(); ++mode) {
        const auto rows = around<2>(
            [&](int n) { return stencil.along_z(n, mode / tube_.nkx, mode % tube_.nkx); });
        for (int k = 0; k < packs; ++k) {
          const Index place = Index{mode} * packs + k;
          update.take(place, coefficients_.velocities()[k], update.new_h[place],
                      weighted_sum(weights, [&](int n) { return rows(n).h[k]; }));
        }
        update.end_row(mode);
      }
    }
  });
}

void Solver::scale(std::span<const double> factors) {
  const Index modes = tube_.modes(), packs = tube_.packs();
  for (Index i = 0; i < std::ssize(h_); ++i) h_[i] = factors[i / packs % modes] * h_[i];
  const std::span<Potentials> fields = fields_.owned();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    fields[i] = {factors[i % modes] * fields[i].phi, factors[i % modes] * fields[i].a};
  }
  const std::span<Complex> b = fields_.owned_b();
  for (std::size_t i = 0; i < b.size(); ++i) b[i] = factors[i % modes] * b[i];
  fields_.fill_ghosts();
}

// Calls copy(pack, lane, i) for each value of the box; i counts in the box's own order.
template <class Copy>
void Solver::for_each_value(const Box& box, const Copy& copy) {
  const Index planes = Index{box.count[0]} * box.count[1] * box.count[2] * box.count[3];
  const int nv = tube_.v.count, packs = tube_.packs();
  parallel_for(planes, [&](Index task) {
    std::array<int, 4> at{};
    for (Index axis = 3, rest = task; axis >= 0; rest /= box.count[axis--]) {
      at[axis] = box.first[axis] + static_cast<int>(rest % box.count[axis]);
    }
    const Index first_mode =
        tube_.stored({at[1], at[2], at[3]}) * tube_.modes() + Index{at[0]} * tube_.nkx;
    for (int kx = 0; kx < tube_.nkx; ++kx) {
      ComplexPack* row = &h_[(first_mode + kx) * packs];
      const Index first = (task * tube_.nkx + kx) * nv;
      for (int v = 0; v < nv; ++v) copy(row[v / lanes], v % lanes, first + v);
    }
  });
}

void Solver::read(const Box& box, std::complex<double>* values) {
  for_each_value(box, [=](const ComplexPack& pack, int lane, Index i) {
    values[i] = {pack.re[lane], pack.im[lane]};
  });
}

void Solver::write(const Box& box, const std::complex<double>* values) {
  for_each_value(box, [=](ComplexPack& pack, int lane, Index i) {
    pack.re[lane] = values[i].real();
    pack.im[lane] = values[i].imag();
  });
}

}  // namespace alfven::gyrokinetic
