#include "models/edge/step/trajectories.hpp"

#include <algorithm>

#include "core/constants.hpp"

namespace alfven::edge {
namespace {

// Below this share of its first weight a neutral plays Russian roulette, for twice that share.
constexpr double faint = 0.1;
// A neutral in a closed box without ionisation would never end.
constexpr int most_flights = 1'000'000;

// One neutral, from its birth to its end.
class History {
 public:
  History(const Trajectories& given, RandomStream random, double weight, Values sums)
      : given_(given),
        vessel_(given.vessel),
        random_(random),
        sums_(sums),
        at_{0, 0, {}, given.toroidal},
        weight_(weight),
        least_(faint * weight) {}

  void follow(const Trajectories::Birthplace& place) {
    launch(place);
    depth_ = -std::log(random_.uniform());
    for (int flight = 0; flight < most_flights; ++flight) {
      if (!(outside_ ? cross_vacuum() : cross_cell())) break;
      if (weight_ >= least_) continue;
      if (random_.uniform() * 2 * least_ >= weight_) return;
      weight_ = 2 * least_;
    }
    of_cell(cell_)[leaked] += weight_;
  }

 private:
  double* of_cell(int c) const { return &sums_[Index{c} * tallies]; }
  double* of_surface(int s) const {
    return &sums_[Index{given_.mesh.cell_count()} * tallies + Index{s} * surface_tallies];
  }
  double speed_at(double energy) const {
    return std::sqrt(2 * electron_volt * energy / given_.mass);
  }

  void launch(const Trajectories::Birthplace& place) {
    if (place.source == Trajectories::recombined) {
      launch_within(place.place);
      return;
    }
    const int s = place.place;
    const Vessel::Surface& surface = vessel_.surfaces[s];
    exit_ = place.face;
    cell_ = vessel_.cell[exit_];
    outside_ = on_wall_ = vessel_.cell[s] < 0;
    const bool at_point = place.source == Trajectories::valve;
    surface.place(at_, at_point ? place.value : anywhere_on(surface));
    if (place.source == Trajectories::recycled) {
      send_back(s, place.value, 1);
    } else if (place.source == Trajectories::sputtered) {
      const double energy = thompson_energy(given_.surface_binding, place.value, random_);
      emit(s, energy);
      heat(s, -energy);
    } else if (place.source == Trajectories::beam) {
      at_.v = -speed_at(given_.thermal_energy) * surface.cone.normal();
    } else {
      emit(s, desorb());
    }
  }

  // A distance along a surface, spread evenly over its area.
  double anywhere_on(const Vessel::Surface& surface) {
    const double share = random_.uniform();
    if (!given_.toroidal) return share * surface.length;
    const double first = surface.r, last = first + surface.length * surface.along_r;
    const double r = std::sqrt(std::lerp(first * first, last * last, share));
    return share * surface.length * (first + last) / (first + r);
  }

  void launch_within(int c) {
    const auto& corners = given_.regions[c].corners;
    const double along = random_.uniform(), across = random_.uniform();
    const auto at = [&](int axis) {
      return std::lerp(std::lerp(corners[0][axis], corners[1][axis], along),
                       std::lerp(corners[2][axis], corners[3][axis], along), across);
    };
    cell_ = c;
    at_.r = at(0);
    at_.z = at(1);
    exchange();
  }

  // These two take one straight flight. They return false if rounding has let it past a corner.
  bool cross_cell() {
    const Trajectories::Region& region = given_.regions[cell_];
    double to_exit = never;
    int side = -1;
    for (int k = 0; k < sides; ++k) {
      const double time = at_.time_to(region.cones[k]);
      if (time < to_exit && time > -1e-11) {
        to_exit = time;
        side = k;
      }
    }
    if (side < 0) return false;
    to_exit = std::max(to_exit, 0.0);
    const double collisions = molecule_ ? given_.molecules[cell_].collisions() : region.exchange;
    if (collisions * to_exit > depth_) {
      spend(depth_ / collisions);
      if (molecule_) {
        collide(given_.molecules[cell_]);
      } else {
        exchange();
      }
      depth_ = -std::log(random_.uniform());
    } else {
      spend(to_exit);
      depth_ -= collisions * to_exit;
      leave_cell(side);
    }
    return true;
  }

  bool cross_vacuum() {
    const auto [time, s] = vessel_.first_hit(at_, on_wall_);
    if (s < 0) return false;
    at_.move(time);
    vessel_.surfaces[s].place(at_, vessel_.surfaces[s].foot(at_));
    outside_ = on_wall_ = vessel_.nature[s] == Vessel::solid;
    if (on_wall_) {
      strike(s);
    } else {
      pass_to(vessel_.cell[s]);
    }
    return true;
  }

  void spend(double time) {
    const Trajectories::Region& region = given_.regions[cell_];
    const double frequency = molecule_ ? given_.molecules[cell_].ionisation : region.ionisation;
    const double decay = frequency * time;
    const double mean =
        decay < 0.02 ? 1 - decay * (0.5 - decay * (1.0 / 6 - decay * (1.0 / 24 - decay / 120)))
                     : (1 - std::exp(-decay)) / decay;
    const double spent = weight_ * time * mean;
    double* tally = of_cell(cell_) + (molecule_ ? moments : 0);
    tally[stay] += spent;
    tally[stay_velocity] += spent * dot(at_.v, region.field);
    tally[stay_square] += spent * dot(at_.v, at_.v);
    tally[stay_native] += spent * native_;
    weight_ *= std::max(1 - decay * mean, 0.0);
    at_.move(time);
  }

  int neighbour(int c, int side) const {
    const Face& face = given_.mesh.faces[given_.mesh.cells[c].faces[side]];
    return side % 2 == 0 ? face.low : face.high;
  }

  void leave_cell(int side) {
    const int s = vessel_.surface_of[given_.mesh.cells[cell_].faces[side]];
    if (s < 0) {
      of_cell(cell_)[left + side] += weight_;
      cell_ = neighbour(cell_, side);
      native_ = 0;
      return;
    }
    const Vessel::Surface& surface = vessel_.surfaces[s];
    surface.place(at_, surface.foot(at_));
    exit_ = s;
    if (vessel_.nature[s] == Vessel::mirror) {
      const Vector normal = surface.cone.normal();
      at_.v = at_.v + -2 * dot(at_.v, normal) * normal;
    } else if (vessel_.nature[s] == Vessel::solid) {
      strike(s);
    } else {
      outside_ = true;
      native_ = 0;
    }
  }

  // Enters a cell from the vacuum, as if along the tree of cells from the one that it left.
  void pass_to(int entered) {
    for (int from = cell_, to = entered; from != to;) {
      if (vessel_.depth[from] >= vessel_.depth[to]) {
        of_cell(from)[left + vessel_.rootward[from]] += weight_;
        from = neighbour(from, vessel_.rootward[from]);
      } else {
        const int side = vessel_.rootward[to];
        to = neighbour(to, side);
        of_cell(to)[left + (side ^ 1)] += weight_;
      }
    }
    cell_ = entered;
  }

  Vector ion_velocity() {
    const Trajectories::Region& region = given_.regions[cell_];
    return region.flow * region.field + speed_at(region.temperature / 2) * maxwellian(random_);
  }

  void exchange() {
    at_.v = ion_velocity();
    native_ = 1;
    molecule_ = false;
  }

  // Scattering is isotropic about the centre of mass, and so is a fragment about its molecule.
  void collide(const Trajectories::MoleculeRates& rates) {
    double chosen = random_.uniform() * rates.collisions() - rates.scattering;
    if (chosen < 0) {
      const Vector relative = ion_velocity() + -1 * at_.v;
      at_.v =
          at_.v + 1.0 / 3 * (relative + std::sqrt(dot(relative, relative)) * isotropic(random_));
      native_ += (1 - native_) / 3;
      return;
    }
    for (int k = 0; k < std::ssize(rates.energy); ++k) {
      chosen -= rates.dissociation[k];
      if (chosen >= 0) continue;
      at_.v = at_.v + speed_at(rates.energy[k]) * isotropic(random_);
      native_ = 0;
      molecule_ = false;
      return;
    }
    exchange();
  }

  void heat(int s, double energy) { of_surface(s)[heated] += weight_ * electron_volt * energy; }

  void strike(int s) {
    const double square = dot(at_.v, at_.v), normal = dot(at_.v, vessel_.surfaces[s].cone.normal());
    const double energy = given_.mass * square / (2 * electron_volt);
    of_surface(s)[arrived] += weight_;
    of_surface(s)[pushed] += weight_ * given_.mass * normal;
    heat(s, energy);
    of_surface(exit_)[pumped_from] += weight_ * given_.pumped[s];
    of_cell(cell_)[left + vessel_.side[exit_]] += weight_ * (1 - given_.albedo[s]);
    weight_ *= given_.albedo[s];
    send_back(s, energy, normal / std::sqrt(square));
  }

  // A surface reflects an atom or an ion of this energy, or else gives it off.
  void send_back(int s, double energy, double cosine) {
    const bool was_molecule = molecule_;
    double leaving =
        molecule_ ? 0 : given_.reflections[given_.material[s]].sample(energy, cosine, random_);
    if (leaving == 0) leaving = desorb();
    emit(s, leaving);
    heat(s, (molecule_ && !was_molecule ? given_.bond : 0) - leaving);
  }

  // Becomes what a wall gives off, and returns its energy.
  double desorb() {
    molecule_ = !given_.molecules.empty();
    return molecule_ ? effusing_energy(given_.wall_temperature, random_) / 2
                     : given_.thermal_energy;
  }

  void emit(int s, double energy) {
    at_.v = speed_at(energy) * cosine_law(vessel_.surfaces[s].cone, random_);
    native_ = 0;
  }

  const Trajectories& given_;
  const Vessel& vessel_;
  RandomStream random_;
  Values sums_;
  Flight at_;
  double weight_, least_;
  double depth_ = 0, native_ = 0;  // the optical depth to its next collision; see `stay_native`
  int cell_ = 0, exit_ = 0;        // its last cell, and its last surface on the mesh
  bool molecule_ = false, outside_ = false, on_wall_ = false;
};

}  // namespace

void Trajectories::follow(std::span<const Birthplace> places, std::uint64_t key, int batch,
                          int batches, Index histories, Values sums) const {
  const double total = places.back().end;
  auto place = places.begin();
  for (Index i = 0; i < histories; ++i) {
    RandomStream random(key, i * batches + batch);
    const double at = (double(i) + random.uniform()) / double(histories) * total;
    while (place->end < at && place + 1 != places.end()) ++place;
    History(*this, random, total / double(histories), sums).follow(*place);
  }
}

}  // namespace alfven::edge
