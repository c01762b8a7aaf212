#include "models/gyrokinetic/step/stepper.hpp"

#include "models/gyrokinetic/step/exchanged_bracket.hpp"
#include "models/gyrokinetic/step/linear_sweep.hpp"
#include "models/gyrokinetic/step/tiles.hpp"
#include "models/gyrokinetic/step/transposed_bracket.hpp"

namespace alfven::gyrokinetic {

template <class V>
Stepper<V>::Stepper(const Surroundings& shared, Copy h, Copy next_h, Copy runge_kutta_register)
    : Surroundings(shared),
      h_(h),
      next_h_(next_h),
      register_(runge_kutta_register),
      by_kx_(tube),
      moments_(tube, !next_h.empty()),
      bracket_(tube.nonlinear ? std::optional<Bracket<V>>(tube) : std::nullopt),
      sweep_(tube, ranks, timers, bracket_ ? bracket_->planes_per_vector() : tube.mu.count,
             lanes_of<V>),
      speeds_(sweep_.groups().size()) {
  if (tube.keeping_permittivity > 0 && !next_h.empty()) keeper_.emplace(tube, coefficients, ranks);
}

template <class V>
State<V> Stepper<V>::state(const Value* h) {
  by_kx_.fill(fields.with_ghosts(), fields.b_with_ghosts());
  return {tube,  coefficients, h, sweep_.v_ghosts(), fields.with_ghosts(), fields.b_with_ghosts(),
          by_kx_};
}

template <class V>
void Stepper<V>::step(double dt, Part part) {
  ChargeKeeper<V>* keeper = keeper_ && part != Part::bracket ? &*keeper_ : nullptr;
  stage(gill_stages[0], dt, part);
  stage(gill_stages[1], dt, part);
  if (keeper != nullptr) keeper->find_modes();
  measures_charge_ = keeper != nullptr;  // h is that of the middle of the step
  stage(gill_stages[2], dt, part);
  measures_charge_ = false;
  if (keeper != nullptr) {  // by way of the register, which the last stage adds to h
    const double time = dt / gill_stages[3].b;
    timers.time(phase::linear_terms, [&] { keeper->give_back(register_.data(), time); });
  }
  stage(gill_stages[3], dt, part);
}

template <class V>
void Stepper<V>::stage(const Stage& stage, double dt, Part part) {
  timers.time(part == Part::bracket ? phase::bracket : phase::linear_terms,
              [&] { advance_h(stage, dt, part); });
  timers.time(phase::fields, [&] { finish_fields(); });
}

template <class V>
void Stepper<V>::finish_fields() {
  moments_.add_up(fields.owned(), fields.owned_b());
  fields.solve();
}

template <class V>
void Stepper<V>::solve_for_fields() {
  const int packs = tube.packs<V>();
  const Velocities<V>* velocities = coefficients.velocities<V>();
  parallel_for(std::ssize(sweep_.groups()), [&](Index task) {
    const Group& group = sweep_.groups()[task];
    for (int i = 0; i < group.count; ++i) {
      RowAdder<V> adder = moments_.adder(group.plane(i));
      const Value* h = &h_[tube.stored(group.plane(i)) * tube.plane_size<V>()];
      for (Index mode = 0; mode < tube.modes(); ++mode) {
        for (int k = 0; k < packs; ++k) adder.add(velocities[k], *h++);
        adder.end_row(mode);
      }
    }
  });
  finish_fields();
}

// One sweep over h. For the filter along z, it first stores dh/dt in place of the next h.
template <class V>
void Stepper<V>::advance_h(const Stage& stage, double dt, Part part) {
  const State<V> now = state(h_.data());
  const bool with_bracket = bracket_ && part == Part::all;
  const auto update = [&](Plane plane) {
    return tube.z_filter ? update_of(plane, rate_alone, 1, next_h_)
                         : update_of(plane, stage, dt, next_h_);
  };
  const auto finish = [&](Plane plane, int first_ky, int end_ky) {
    sweep_linear_terms(now, plane, first_ky, end_ky, with_bracket, update(plane));
    if (keeper_ && measures_charge_) keeper_->measure(now, plane, first_ky, end_ky);
  };
  if (part == Part::bracket) {
    form_bracket(now, next_h_, [&](Plane plane) { sweep_bracket(now, plane, update(plane)); });
  } else if (with_bracket || (tube.nonlinear && !sweep_.communicates())) {
    sweep_.start_halos(h_.data());
    if (with_bracket) form_bracket(now, next_h_);
    sweep_.await_halos(std::ssize(sweep_.groups()));
    for_each_tile(tube, tube.packs<V>() * sizeof(Value), finish);
  } else {
    sweep_.run(h_.data(), [&](Index task) {
      const Group& group = sweep_.groups()[task];
      for (int i = 0; i < group.count; ++i) finish(group.plane(i), 0, tube.ky.count);
    });
  }
  tube.z_filter ? filtered_update(stage, dt) : std::swap(h_, next_h_);
}

template <class V>
void Stepper<V>::form_bracket(const State<V>& state, Copy term, const OnPlane& done) {
  if (!bracket_) throw std::invalid_argument("a linear run has no bracket");
  const Timers::Scope timed(timers, phase::bracket);
  const std::vector<Group>& groups = sweep_.groups();
  if (tube.ky.is_split()) {
    if (!split_ && swaps_planes(std::ssize(groups), ranks.grid.along("xy").size)) {
      split_ = std::make_unique<ExchangedBracket<V>>(tube, ranks, timers, *bracket_, groups);
    } else if (!split_) {
      split_ = std::make_unique<TransposedBracket<V>>(tube, ranks, timers, *bracket_, groups);
    }
    speeds_[0] = split_->run(state, term.data(), done);
    return;
  }
  overlapped_for(ranks.all, std::ssize(groups), [&](Index task) {
    const Group& group = groups[task];
    speeds_[task] = bracket_->prepare(state, group);
    for (int i = 0; i < group.count; ++i) {
      bracket_->evaluate(state, group, i, &term[tube.stored(group.plane(i)) * tube.plane_size<V>()],
                         use_of(done));
      if (done) done(group.plane(i));
    }
  });
}

template <class V>
void Stepper<V>::run_alone(std::string_view phase, double dt) {
  if (phase == "fields") return finish_fields();
  if (phase == "linear_terms") advance_h(gill_stages[0], dt, Part::linear_terms);
  if (phase == "bracket" && bracket_) advance_h(rate_alone, 1, Part::bracket);
}

template <class V>
void Stepper<V>::return_to_first_copy() {
  if (h_.data() < next_h_.data()) return;
  std::ranges::copy(h_, next_h_.begin());
  std::swap(h_, next_h_);
}

template <class V>
StageUpdate<V> Stepper<V>::update_of(Plane plane, const Stage& stage, double dt, Copy new_h) {
  const Index first = tube.stored(plane) * tube.plane_size<V>();
  return {stage, dt, &new_h[first], &register_[first], moments_.adder(plane)};
}

// Smooths the stored dh/dt along z with the weights (-1, 4, 10, 4, -1) / 16, and updates h in
// place.
template <class V>
void Stepper<V>::filtered_update(const Stage& stage, double dt) {
  constexpr Around<double, 2> weights{-1 / 16., 4 / 16., 10 / 16., 4 / 16., -1 / 16.};
  const State<V> dh_dt = state(next_h_.data());
  const int packs = tube.packs<V>();
  sweep_.run(next_h_.data(), [&](Index task) {
    const Group& group = sweep_.groups()[task];
    for (int i = 0; i < group.count; ++i) {
      const Stencil<V> stencil(dh_dt, group.plane(i), LineEnd::zero);
      StageUpdate<V> update = update_of(group.plane(i), stage, dt, h_);
      Index mode = 0;
      for_each_span<V>(tube, 0, tube.ky.count, [&](Span span) {
        const auto rows = around<2>([&](int n) { return stencil.rows_along_z(n, span); });
        for (int row = 0; row < span.count; ++row, ++mode) {
          for (int k = 0; k < packs; ++k) {
            const Index place = mode * packs + k;
            update.take(place, dh_dt.velocities()[k], update.new_h[place],
                        weighted_sum(weights, [&](int n) { return rows(n)[row * packs + k]; }));
          }
          update.end_row(mode);
        }
      });
    }
  });
}

template class Stepper<Pack>;
template class Stepper<FloatPack>;

}  // namespace alfven::gyrokinetic
