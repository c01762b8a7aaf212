#include "models/pic/step/faces.hpp"

#include <algorithm>
#include <bit>

namespace alfven::pic {
namespace {

constexpr int layers = 3;
using Values = std::array<double, Layout{3, true}.values()>;

enum Purpose { copying, injection, emission };

// The whole mesh without the layers at the faces that have this rule.
Box inside_layers(const Mesh& mesh, ParticleRule rule) {
  Box box = mesh.subdomain.whole();
  for (int axis = 0; axis < mesh.setup.dimensions; ++axis) {
    if (mesh.setup.faces[axis][0].particles == rule) box.low[axis] += layers;
    if (mesh.setup.faces[axis][1].particles == rule) box.high[axis] -= layers;
  }
  return box;
}

// The top bit sets it apart from those of the first loading.
double new_id(RandomStream& random) {
  return std::bit_cast<double>(random.bits() | std::uint64_t{1} << 63);
}

}  // namespace

Faces::Faces(const Mesh& mesh, Particles& particles, long step)
    : mesh_(mesh),
      particles_(particles),
      layout_(particles.layout()),
      step_(step),
      not_copied_(inside_layers(mesh, ParticleRule::open)),
      not_refilled_(inside_layers(mesh, ParticleRule::injecting)),
      copies_(mesh.setup.any_face(&FaceRules::particles, ParticleRule::open)),
      refills_(mesh.setup.any_face(&FaceRules::particles, ParticleRule::injecting)) {}

RandomStream Faces::stream(int species, int purpose, std::uint64_t place,
                           std::uint32_t index) const {
  const std::uint64_t key = RandomStream(mesh_.setup.seed, step_, 16 * species + purpose).bits();
  return {key, place, index};
}

ParticleRule Faces::rule(int axis, int side, int species) const {
  const ParticleRule rule = mesh_.setup.faces[axis][side].particles;
  const bool idle = rule == ParticleRule::injecting && !mesh_.setup.species[species].injected;
  return idle ? ParticleRule::thermal : rule;
}

void Faces::account(Tile& tile, int species, const double* values, int stride, double sign) const {
  const double charge = sign * values[layout_.charge() * stride];
  double squared = 0;
  for (int c = 0; c < 3; ++c) squared += std::pow(values[(layout_.velocity() + c) * stride], 2);
  tile.ledger[Ledger::face_particles] +=
      0.5 * squared * charge / mesh_.setup.species[species].charge_over_mass;
  tile.ledger[Ledger::charge] += charge;
}

Box Faces::clear_cells(const Tile& tile) const {
  Box box = tile.cells;
  const Point& first = mesh_.subdomain.first();
  for (int axis = 0; axis < 3; ++axis) {
    box = box.with(axis, std::max(box.low[axis], not_copied_.low[axis] - first[axis]),
                   std::min(box.high[axis], not_copied_.high[axis] - first[axis]));
  }
  return box;
}

void Faces::pass(Tile& tile, int species, const Point& from, const Point& to,
                 double* values) const {
  const Passage passage{tile, species, from};
  const Point cell = to + mesh_.subdomain.first();
  if (copies_) copy_inwards(passage, 0, cell, values);
  cross(passage, cell, values);
}

// Beyond an open face the plasma is like that in the layers before it. So as a particle leaves
// those layers for the interior, its twin from outside enters the box.
void Faces::copy_inwards(const Passage& passage, int first_axis, const Point& cell,
                         const double* values) const {
  const Point origin = passage.origin + mesh_.subdomain.first();
  for (int axis = first_axis; axis < layout_.dimensions; ++axis) {
    const int low = not_copied_.low[axis], high = not_copied_.high[axis];
    Point shifted = cell;
    if (origin[axis] < low && cell[axis] >= low) shifted[axis] -= layers;
    if (origin[axis] >= high && cell[axis] < high) shifted[axis] += layers;
    if (shifted == cell) continue;
    Values twin{};
    std::copy_n(values, layout_.values(), twin.begin());
    if (layout_.ids) {
      const auto parent = std::bit_cast<std::uint64_t>(values[layout_.id()]);
      RandomStream random = stream(passage.species, copying, parent, axis);
      twin[layout_.id()] = new_id(random);
    }
    account(passage.tile, passage.species, twin.data(), 1, +1);
    copy_inwards(passage, axis + 1, shifted, twin.data());
    cross(passage, shifted, twin.data());
  }
}

void Faces::cross(const Passage& passage, Point cell, double* values) const {
  for (int axis = 0; axis < layout_.dimensions; ++axis) {
    const int cells = mesh_.subdomain.whole().high[axis];
    int& place = cell[axis];
    for (int bounces = 0; place < 0 || place >= cells; ++bounces) {
      const int side = place < 0 ? 0 : 1;
      const ParticleRule what = rule(axis, side, passage.species);
      if (what == ParticleRule::periodic) {
        place = (place % cells + cells) % cells;
      } else if (what == ParticleRule::reflecting || what == ParticleRule::thermal) {
        if (bounces == 2) place = place % (2 * cells) + (side == 0 ? -2 : 2) * cells;
        place = side == 0 ? -1 - place : 2 * cells - 1 - place;
        values[axis] = std::min(1 - values[axis], below_one);
        values[layout_.velocity() + axis] *= -1;
        if (what == ParticleRule::thermal) emit(passage, axis, side, values);
      } else {
        account(passage.tile, passage.species, values, 1, -1);
        return;
      }
    }
  }
  particles_.dispatch(passage.tile, passage.species, cell, values);
}

// A new velocity from the flux of a Maxwellian through the wall, which is weighted by the normal
// speed. Drawing from the Maxwellian itself would cool a plasma at the wall's own temperature.
void Faces::emit(const Passage& passage, int axis, int side, double* values) const {
  const FieldView source = mesh_.sources.from(source_components * passage.species);
  const Index i = mesh_.subdomain.at(passage.origin);
  const auto id = std::bit_cast<std::uint64_t>(values[layout_.id()]);
  RandomStream random = stream(passage.species, emission, id, 2 * axis + side);
  account(passage.tile, passage.species, values, 1, -1);
  for (int c = 0; c < 3; ++c) {
    const double spread = source[source_spread + c][i];
    values[layout_.velocity() + c] = c == axis
                                         ? (side == 0 ? 1 : -1) * spread * random.rayleigh()
                                         : source[source_drift + c][i] + spread * random.normal();
  }
  account(passage.tile, passage.species, values, 1, +1);
}

// One particle at a random place in each part of the cell.
void Faces::refill(Tile& tile, int species, const Point& cell) const {
  Chain& chain = particles_.chain(species, cell);
  for (int p = 0; p < chain.count; ++p)
    account(tile, species, particle_in(chain.blocks.data(), p), lanes, -1);
  BlockPool::shorten(chain, 0, tile.spares);

  const FieldView source = mesh_.sources.from(source_components * species);
  const Index i = mesh_.subdomain.at(cell);
  if (source[source_charge][i] == 0) return;
  const Box parts{{}, mesh_.setup.species[species].lattice};
  const Index place = mesh_.subdomain.whole().number(cell + mesh_.subdomain.first());
  RandomStream random = stream(species, injection, place, 0);
  parts.for_each([&](const Point& part) {
    double* values = particles_.pool().extend(chain, tile.spares);
    for (int axis = 0; axis < layout_.dimensions; ++axis) {
      values[axis * lanes] =
          std::min((part[axis] + random.uniform()) / parts.high[axis], below_one);
    }
    for (int c = 0; c < 3; ++c) {
      values[(layout_.velocity() + c) * lanes] =
          source[source_drift + c][i] + source[source_spread + c][i] * random.normal();
    }
    values[layout_.charge() * lanes] = source[source_charge][i] / static_cast<double>(parts.size());
    const double id = new_id(random);  // drawn in any case, so that ids change nothing else
    if (layout_.ids) values[layout_.id() * lanes] = id;
    account(tile, species, values, lanes, +1);
  });
}

void Faces::inject() const {
  if (!refills_) return;
  parallel_for(std::ssize(particles_.tiles()), [&](Index number) {
    Tile& tile = particles_.tiles()[number];
    tile.cells.for_each([&](const Point& cell) {
      if (not_refilled_.holds(cell + mesh_.subdomain.first())) return;
      for (int s = 0; s < mesh_.setup.species_count(); ++s) {
        if (mesh_.setup.species[s].injected) refill(tile, s, cell);
      }
    });
  });
}

}  // namespace alfven::pic
