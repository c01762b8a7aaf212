#include "models/hybrid_vlasov/simulation.hpp"

#include <algorithm>
#include <cstring>

#include "models/hybrid_vlasov/terms/acceleration.hpp"

namespace alfven::hybrid_vlasov {
namespace {

enum Phase { translating, measuring, solving_fields, accelerating, adjusting, in_mpi };

Flow midway(const Flow& a, const Flow& b) {
  const double total = a.density + b.density;
  if (total <= 0) return {total / 2, {}};
  return {total / 2, a.density / total * a.velocity + b.density / total * b.velocity};
}

}  // namespace

Simulation::Plans::Plans(Simulation& s)
    : translation((s.setup_.leveque ? wave_propagation : semi_lagrangian_translation)(
          s.setup_, s.space_, s.tasks_, copies)),
      adjustment(s.setup_, s.space_, s.tasks_),
      boundaries(s.setup_, s.space_, s.tasks_, copies),
      to_mesh(s.comm_, cells_to_mesh("to mesh", s.space_, s.box_, 2 * sources)),
      from_mesh(s.comm_,
                cells_to_mesh("from mesh", s.space_, s.box_, force_components).reversed()) {}

Simulation::Simulation(Setup setup, Space space, Communicator comm, Subdomain::Cuts cuts,
                       TaskGraph::Options options)
    : budgets(setup.populations.size()),
      setup_(std::move(setup)),
      comm_(std::move(comm)),
      space_(std::move(space)),
      timers_({"translation", "moments", "fields", "acceleration", "adjustment", "mpi"}),
      tasks_(comm_, options, timers_, in_mpi),
      box_(field_box(setup_.cells, std::move(cuts), 0)),
      pending_(budgets.size()) {
  const bool has_box = comm_.rank() < box_.ranks();
  Communicator field_ranks = comm_.split(int{has_box});
  if (has_box) {
    box_.move_to(comm_.rank());
    fields_ = std::make_unique<FieldSolver>(setup_, std::move(field_ranks), box_, tasks_);
  }
  space_.rank = comm_.rank();
  std::vector<std::int32_t> owners(space_.owners.size(), -1);
  owners.swap(space_.owners);
  redistribute(std::move(owners));
}

void Simulation::redistribute(std::vector<std::int32_t> owners) {
  plans_.reset();
  std::vector<Cell> cells;
  std::vector<long> arriving;
  for (long number = 0; number < std::ssize(owners); ++number) {
    if (owners[number] != comm_.rank()) continue;
    Cell& cell = cells.emplace_back(Cell{number, Kind{space_.kinds[number]}, {}});
    if (space_.owns(number)) {
      cell.ions.swap(space_.cell(number).ions);
      continue;
    }
    cell.ions.resize(setup_.populations.size());
    if (space_.owners[number] >= 0) arriving.push_back(number);
  }

  CellHalo moves(comm_, {{"migration"}, std::move(arriving), space_.owners});
  const auto arrival = [&](int copy) -> Cell& {
    return *std::ranges::lower_bound(cells, moves.wanted()[copy], {}, &Cell::number);
  };
  for (int s = 0; s < setup_.population_count(); ++s) {
    moves.run(
        tasks_, [&](long number) { return space_.cell(number).ions[s].f.bytes(); },
        [&](int copy, std::size_t size) { return arrival(copy).ions[s].f.room_for(size); });
    const auto summary = [s](Cell& cell) {
      return std::as_writable_bytes(std::span(static_cast<Summary*>(&cell.ions[s]), 1));
    };
    moves.run(
        tasks_, [&](long number) { return summary(space_.cell(number)); },
        [&](int copy, std::size_t /*size*/) { return summary(arrival(copy)); });
  }
  space_.cells = std::move(cells);
  space_.owners = std::move(owners);
  sources_.resize(2 * sources * space_.cells.size());
  forces_.resize(force_components * space_.cells.size());
  plans_ = std::make_unique<Plans>(*this);
}

void Simulation::measure_all() {
  const Timers::Scope scope(timers_, measuring);
  tasks_.run(std::ssize(space_.cells), [&](Index i) {
    for (int s = 0; s < setup_.population_count(); ++s) {
      Ions& ions = space_.cells[i].ions[s];
      ions.moments = moments_of(setup_.populations[s], ions.f);
    }
  });
}

// What the cells give to the fields, as the moments at the step's start (0) or end (1).
void Simulation::note_sources(int which, bool centred) {
  for (std::size_t i = 0; i < space_.cells.size(); ++i) {
    const Cell& cell = space_.cells[i];
    const OhmWeights weights(setup_, cell);
    double* to = &sources_[(2 * i + which) * sources];
    std::fill_n(to, sources, 0.0);
    for (int s = 0; s < setup_.population_count(); ++s) {
      const Population& population = setup_.populations[s];
      const Flow& flow = centred ? cell.ions[s].centred : cell.ions[s].moments;
      to[weight] += weights(population) * flow.density;
      for (int c = 0; c < 3; ++c)
        to[weighted_flow + c] += weights(population) * flow.density * flow.velocity[c];
      to[charge_density] += population.charge * flow.density;
      to[mass_density] += population.mass * flow.density;
      to[pressure] += cell.ions[s].moments.scalar_pressure();
    }
  }
}

void Simulation::send_sources() {
  tasks_.communicate([&] {
    plans_->to_mesh.fill(std::array{sources_.data(), fields_ ? fields_->mesh.moments[0] : nullptr});
  });
  if (fields_) fields_->take_moments();
}

void Simulation::fetch_forces() {
  if (fields_) field_waves_ = fields_->settle();
  tasks_.communicate([&] {
    plans_->from_mesh.fill(std::array{forces_.data(), fields_ ? fields_->mesh.forces[0] : nullptr});
  });
  for (std::size_t i = 0; i < space_.cells.size(); ++i) {
    std::memcpy(&space_.cells[i].forces, &forces_[force_components * i], sizeof(Forces));
  }
}

void Simulation::translate() {
  const Timers::Scope scope(timers_, translating);
  for (int s = 0; s < setup_.population_count() && setup_.translate; ++s) {
    const Population& population = setup_.populations[s];
    Carried carried = plans_->translation->run(s, clock.dt);
    pending_[s].add(carried.ions);
    const double to_energy = population.mass / 2 * population.density_unit();
    pending_energy_[Ledger::face_particles] +=
        to_energy * carried.squared_speeds[Budget::boundaries];
    pending_energy_[Ledger::remap] += to_energy * carried.squared_speeds[Budget::untranslated];
  }
  plans_->boundaries.mix_into_body();
}

void Simulation::advance_fields() {
  const Timers::Scope scope(timers_, solving_fields);
  send_sources();
  clock.field_subcycles = 0;
  if (fields_ && setup_.advance_fields) {
    clock.field_subcycles = fields_->advance(clock.time, clock.dt);
    if (clock.field_subcycles == 0) endless_subcycles_ = true;
  }
  fetch_forces();
  for (Cell& cell : space_.cells) {
    if (cell.kind != plasma) continue;
    pending_energy_[Ledger::field_work] += cell.forces.field_work;
    pending_energy_[Ledger::lorentz_work] += cell.forces.lorentz_work;
    if (setup_.conserve_energy && setup_.accelerate) add_dissipated_heat(setup_, cell);
  }
}

// The inflow is that of the next translation, so that the cells next to it have its blocks.
void Simulation::accelerate_all(double duration, double inflow_time) {
  const Timers::Scope scope(timers_, accelerating);
  plans_->boundaries.update_inflows(inflow_time);
  tasks_.run(std::ssize(space_.cells), [&](Index i) {
    Cell& cell = space_.cells[i];
    const bool moves = cell.kind == plasma && setup_.accelerate && clock.dt > 0;
    if (moves && !accelerate(setup_, cell, duration)) endless_subcycles_ = true;
    for (int s = 0; s < setup_.population_count(); ++s) {
      find_content(setup_.populations[s], cell.ions[s], cell.kind == plasma);
    }
  });
}

void Simulation::accelerate_and_adjust(double duration, double inflow_time) {
  const double before = ion_energy();
  accelerate_all(duration, inflow_time);
  timers_.time(adjusting, [&] { plans_->adjustment.run(); });
  const double telling_time = duration >= clock.dt / 2 ? duration : 0;
  double work = 0;
  for (Cell& cell : space_.cells) {
    for (int s = 0; s < setup_.population_count(); ++s) {
      Ions& ions = cell.ions[s];
      if (setup_.conserve_energy && cell.kind == plasma)
        find_deficit(setup_.populations[s], cell.forces.magnetic, telling_time, ions);
      pending_[s].add(std::exchange(ions.budget, {}));
      work += std::exchange(ions.work, 0);
    }
  }
  pending_energy_[Ledger::ion_work] += work;
  pending_energy_[Ledger::remap] += ion_energy() - before - work;
}

// The sum of its densities in this rank's plasma cells.
double Simulation::ion_energy() const {
  double energy = 0;
  for (const Cell& cell : space_.cells) {
    for (int s = 0; s < setup_.population_count() && cell.kind == plasma; ++s)
      energy += cell.ions[s].moments.energy(setup_.populations[s].mass);
  }
  return energy;
}

// Likewise, of what the electrons' pressure gives them at their present velocities.
double Simulation::pressure_power() const {
  double power = 0;
  for (const Cell& cell : space_.cells) {
    for (int s = 0; s < setup_.population_count() && cell.kind == plasma; ++s) {
      const Flow& flow = cell.ions[s].moments;
      power += setup_.populations[s].charge * flow.density *
               dot(flow.velocity, cell.forces.pressure_field);
    }
  }
  return setup_.accelerate ? power : 0;
}

// Adapts the step, and puts the velocities half of the new one ahead.
Failure Simulation::settle_step() {
  constexpr int most_attempts = 5;
  for (int attempt = 0;; ++attempt) {
    bool finite = true;
    for (const Cell& cell : space_.cells) {
      finite &= std::isfinite(dot(cell.forces.magnetic, cell.forces.magnetic));
      for (const Ions& ions : cell.ions) finite &= std::isfinite(ions.moments.density);
    }
    std::array<double, 4> news{double(!finite), double(endless_subcycles_),
                               double(reaches_wall(setup_, space_)),
                               static_cast<double>(clock.field_subcycles)};
    tasks_.communicate([&] {
      comm_.max(news);
      rates = find_rates(setup_, space_, field_waves_, comm_);
    });
    clock.field_subcycles = static_cast<long>(news[3]);
    if (news[0] > 0) return Failure::not_finite;
    if (news[1] > 0) return Failure::subcycles;
    if (news[2] > 0) return Failure::wall;

    const double dt = choose_step(setup_, rates, clock.dt);
    // After the first change the step only shortens, so that the changes come to an end.
    if (dt == clock.dt || (attempt > 1 && dt > clock.dt) || attempt == most_attempts) break;
    if (dt < setup_.min_step && setup_.fixed_step == 0) return Failure::short_step;
    const double before = std::exchange(clock.dt, dt);
    accelerate_and_adjust((dt - before) / 2, clock.time + dt / 2);
    // The first remap has had no spreading to go by.
    for (int pass = 0; pass < 2 && before == 0 && setup_.conserve_energy; ++pass)
      accelerate_and_adjust(0, dt / 2);
  }
  ledger[Ledger::pressure_work] += std::exchange(ledger[Ledger::pressure_work_ahead], 0);
  pending_energy_[Ledger::pressure_work_ahead] = clock.dt / 2 * pressure_power();
  collect_budgets();
  return rates.content_crossing * clock.dt > 1 ? Failure::courant : Failure::none;
}

void Simulation::collect_budgets() {
  tasks_.communicate([&] {
    comm_.sum({pending_[0].gained.data(), pending_.size() * Budget::entries});
    comm_.sum(pending_energy_.energy);
  });
  const double volume = setup_.spacing[0] * setup_.spacing[1] * setup_.spacing[2];
  for (int s = 0; s < setup_.population_count(); ++s) {
    budgets[s].add(std::exchange(pending_[s], {}), setup_.populations[s].density_unit() * volume);
  }
  ledger.add(std::exchange(pending_energy_, {}), volume);
}

Failure Simulation::begin() {
  measure_all();
  accelerate_and_adjust(0, 0);
  for (Cell& cell : space_.cells) {
    for (Ions& ions : cell.ions) ions.centred = ions.moments;
  }
  if (fields_) fields_->apply_boundaries(fields_->mesh.magnetic, 0);
  note_sources(0);
  note_sources(1);
  send_sources();
  fetch_forces();
  return settle_step();
}

void Simulation::resume() {
  measure_all();
  if (fields_) fields_->mesh.vector_ghosts.fill(fields_->mesh.magnetic);
}

Failure Simulation::step() {
  note_sources(0);
  translate();
  measure_all();
  note_sources(1);
  advance_fields();
  pending_energy_[Ledger::pressure_work] += clock.dt / 2 * pressure_power();
  ++clock.step;
  clock.time += clock.dt;
  for (Cell& cell : space_.cells) {
    for (Ions& ions : cell.ions) ions.centred = ions.moments;
  }
  accelerate_and_adjust(clock.dt, clock.time + clock.dt / 2);
  timers_.time(adjusting, [&] { plans_->boundaries.mix_into_body(); });
  for (Cell& cell : space_.cells) {
    for (Ions& ions : cell.ions) ions.centred = midway(ions.centred, ions.moments);
  }
  return settle_step();
}

void Simulation::run_alone(std::string_view phase) {
  if (phase == "translation") translate();
  if (phase == "moments") measure_all();
  if (phase == "fields") {
    note_sources(0);
    note_sources(1);
    advance_fields();
  }
  if (phase == "acceleration") accelerate_all(clock.dt, clock.time);
  if (phase == "adjustment") plans_->adjustment.run();
}

Failure Simulation::advance(long steps, double until) {
  for (long taken = 0; taken < steps; ++taken) {
    if (const Failure failure = step(); failure != Failure::none) return failure;
    if (clock.time >= until) break;
  }
  return Failure::none;
}

void Simulation::observe(FieldView observed) {
  const Timers::Paused paused(timers_);
  note_sources(0, true);
  note_sources(1, true);
  send_sources();
  if (!fields_) return;
  fields_->settle();
  fields_->observe(observed);
}

void Simulation::to_mesh(std::span<const double> values, int components, FieldView field) {
  const Timers::Paused paused(timers_);
  Halo(comm_, cells_to_mesh("output", space_, box_, components))
      .fill(std::array{const_cast<double*>(values.data()), field.origin});  // which it only reads
  if (!fields_) return;
  Halo ghosts(fields_->mesh.comm, ghost_pattern({"output"}, box_, components));
  fields_->complete(field, components, ghosts);
}

}  // namespace alfven::hybrid_vlasov
