#include "models/pic/simulation.hpp"

#include <algorithm>
#include <utility>

#include "models/pic/step/push.hpp"

namespace alfven::pic {
namespace {

enum Phase { depositing, solving, advancing_fields, pushing, migrating };

std::array<bool, 3> periodic_axes(const Setup& setup) {
  std::array<bool, 3> periodic{};
  for (int axis = 0; axis < 3; ++axis) {
    periodic[axis] = setup.faces[axis][0].fields == FieldRule::periodic;
  }
  return periodic;
}

}  // namespace

Simulation::Simulation(Setup setup, Communicator comm, Subdomain::Cuts cuts, bool overlap,
                       Simulation* earlier)
    : setup_(std::move(setup)),
      comm_(std::move(comm)),
      mesh_(setup_, comm_,
            subdomain_of(setup_.dimensions, std::move(cuts), periodic_axes(setup_), comm_.rank(),
                         overlap)),
      particles_(mesh_, earlier != nullptr ? &earlier->particles_ : nullptr),
      deposit_(mesh_),
      maxwell_(mesh_),
      gauss_(mesh_),
      timers_({"deposit", "field_solve", "field_update", "push", "migration"}) {
  if (earlier == nullptr) return;
  particles_.adopt(earlier->particles_);
  progress = earlier->progress;
  timers_ = earlier->timers_;
}

void Simulation::synchronise(bool keep_acting_magnetic) {
  mesh_.vector_ghosts.fill(mesh_.electric);
  mesh_.vector_ghosts.fill(mesh_.magnetic);
  if (!keep_acting_magnetic) maxwell_.update_acting_magnetic(setup_.smooths(progress.step));
}

void Simulation::solve_fields() { last_solve = maxwell_.solve(setup_.smooths(progress.step)); }

Ledger Simulation::update_fields() {
  const Ledger ledger = maxwell_.advance();
  gauss_.update_potentials();
  return ledger;
}

void Simulation::push_all(const Faces& faces) {
  particles_.move_tiles([&](Tile& tile) { push(mesh_, particles_, faces, tile); });
}

void Simulation::migrate(const Faces& faces) {
  particles_.deliver();
  faces.inject();
}

Failure Simulation::step() {
  const Faces faces(mesh_, particles_, progress.step);
  timers_.time(depositing, [&] { deposit_.response(particles_); });
  timers_.time(solving, [&] { solve_fields(); });
  if (last_solve.outcome == Gmres::Outcome::not_finite) return Failure::not_finite;
  if (!last_solve.solved()) return Failure::not_converged;

  const Timers::Scope the_rest(timers_, advancing_fields);
  const Ledger ledger = update_fields();
  timers_.time(pushing, [&] { push_all(faces); });
  timers_.time(migrating, [&] { migrate(faces); });
  maxwell_.update_acting_magnetic(setup_.smooths(progress.step + 1));
  return settle_ledger(ledger);
}

void Simulation::run_alone(std::string_view phase) {
  const Faces faces(mesh_, particles_, progress.step);
  if (phase == "deposit") deposit_.response(particles_);
  if (phase == "field_solve") solve_fields();
  if (phase == "field_update") update_fields();
  if (phase == "push") push_all(faces);
  if (phase == "migration") migrate(faces);
}

// Adds up the tiles and the ranks.
Failure Simulation::settle_ledger(Ledger ledger) {
  std::array<double, Ledger::entries + 1> sums{};
  for (Tile& tile : particles_.tiles()) {
    ledger.add(std::exchange(tile.ledger, {}));
    sums.back() += static_cast<double>(std::exchange(tile.runaways, 0));
  }
  std::ranges::copy(ledger.values, sums.begin());
  comm_.sum(sums);
  std::copy_n(sums.begin(), Ledger::entries, ledger.values.begin());
  progress.ledger.add(ledger, setup_.cell_volume());
  return sums.back() > 0 ? Failure::runaway : Failure::none;
}

Failure Simulation::advance(long steps) {
  for (long taken = 0; taken < steps; ++taken) {
    if (const Failure failure = step(); failure != Failure::none) return failure;
    ++progress.step;
    progress.iterations += last_solve.iterations;
    progress.cycles += last_solve.cycles;
    progress.steps_at_rounding += long{last_solve.outcome == Gmres::Outcome::at_rounding};
  }
  return Failure::none;
}

}  // namespace alfven::pic
