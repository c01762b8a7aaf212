#include "models/gyrokinetic/simulation.hpp"

#include "models/gyrokinetic/step/responses.hpp"

namespace alfven::gyrokinetic {
namespace {

template <class V>
Stepper<V> stepper_on(Distribution& h, const Surroundings& shared) {
  return {shared, h.copy<V>(0), h.copy<V>(1), h.copy<V>(2)};
}

}  // namespace

Solver::Solver(const Setup& setup, const Ranks& ranks, Timers& timers, CollisionSetup collisions)
    : tube_(setup),
      ranks_(ranks),
      timers_(timers),
      coefficients_(tube_),
      fields_(tube_, ranks),
      storage_(tube_),
      doubles_(tube_.single_precision ? Stepper<Pack>(shared(), storage_.doubles(), {}, {})
                                      : stepper_on<Pack>(storage_, shared())) {
  if (tube_.single_precision) {
    if (tube_.scheme != Scheme::conservative || tube_.v.is_split()) {
      throw std::invalid_argument("single precision needs the conservative scheme, and all of v");
    }
    floats_.emplace(shared(), storage_.copy<FloatPack>(0), storage_.copy<FloatPack>(1),
                    storage_.copy<FloatPack>(2));
  }
  if (collisions.tables != nullptr) coulomb_.emplace(tube_, ranks, collisions);
  tabulate_responses(tube_, ranks.velocities);
}

// Calls body(stepper) with the one that advances h.
template <class Body>
void Solver::with_stepper(const Body& body) {
  if (!floats_) return body(doubles_);
  storage_.change_floats();
  body(*floats_);
}

void Solver::read_doubles() {
  if (!floats_) return;
  floats_->return_to_first_copy();
  storage_.read_doubles();
}

State<Pack> Solver::state() {
  read_doubles();
  return doubles_.state(doubles_.h().data());
}

std::span<ComplexPack> Solver::h_to_change() {
  read_doubles();
  storage_.forget_floats();
  return doubles_.h();
}

std::span<ComplexPack> Solver::spare() {
  if (!floats_) return doubles_.spare();
  if (spare_.size() == 0) spare_ = Array<ComplexPack>(std::ssize(doubles_.h()));
  return {spare_.data(), doubles_.h().size()};
}

void Solver::step(double dt, StepPlan plan) {
  if (tube_.shearing_rate != 0) timers_.time(phase::fields, [&] { shear(dt); });
  // The halves on either side of the border between two steps can as well be taken as one.
  const bool halves = tube_.scheme != Scheme::conservative;
  if (halves) collide(plan.collision_time / 2, Order::forwards);
  with_stepper([&](auto& stepper) {
    if (plan.substeps == 1) return stepper.step(dt, Part::all);
    for (int i = 0; i < plan.substeps; ++i) {
      if (i == plan.substeps / 2) stepper.step(dt, Part::bracket);
      stepper.step(dt / plan.substeps, Part::linear_terms);
    }
  });
  collide(plan.collision_time / (halves ? 2 : 1), Order::backwards);
}

void Solver::solve_for_fields() {
  with_stepper([](auto& stepper) { stepper.solve_for_fields(); });
}

void Solver::measure_advection() {
  with_stepper([](auto& stepper) {
    stepper.form_bracket(stepper.state(stepper.h().data()), stepper.spare());
  });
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
  with_stepper([&]<class V>(Stepper<V>& stepper) {
    const Index packs = tube_.packs<V>(), row = tube_.nkx * packs;
    if (earlier_moves_ != tube_.kx_moves) {
      parallel_for(tube_.stored_planes() * tube_.ky.count, [&](Index i) {
        const Index ky = i % tube_.ky.count, places = tube_.kx_moves[ky] - earlier_moves_[ky];
        move_along(stepper.h().subspan(i * row, row), places * packs);
      });
    }
    stepper.solve_for_fields();
  });
}

void Solver::collide(double time, Order order) {
  timers_.time(phase::collisions, [&] {
    if (!coulomb_ || time == 0) return;
    coulomb_->advance(h_to_change(), fields_, time, order);
    solve_for_fields();
  });
}

void Solver::run_alone(std::string_view phase, double dt) {
  if (phase == "collisions") return collide(dt / 2, Order::forwards);
  with_stepper([&](auto& stepper) { stepper.run_alone(phase, dt); });
}

void Solver::scale(std::span<const double> factors) {
  const Index modes = tube_.modes(), packs = tube_.packs();
  const std::span<ComplexPack> h = h_to_change();
  for (Index i = 0; i < std::ssize(h); ++i) h[i] = factors[i / packs % modes] * h[i];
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
      ComplexPack* row = &doubles_.h()[(first_mode + kx) * packs];
      const Index first = (task * tube_.nkx + kx) * nv;
      for (int v = 0; v < nv; ++v) copy(row[v / lanes], v % lanes, first + v);
    }
  });
}

void Solver::read(const Box& box, std::complex<double>* values) {
  read_doubles();
  for_each_value(box, [=](const ComplexPack& pack, int lane, Index i) {
    values[i] = {pack.re[lane], pack.im[lane]};
  });
}

void Solver::write(const Box& box, const std::complex<double>* values) {
  h_to_change();
  for_each_value(box, [=](ComplexPack& pack, int lane, Index i) {
    pack.re[lane] = values[i].real();
    pack.im[lane] = values[i].imag();
  });
}

}  // namespace alfven::gyrokinetic
