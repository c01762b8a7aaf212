#include "models/gyrokinetic/step/costs.hpp"

#include <numeric>
#include <span>

#include "gyrokinetic_terms.hpp"
#include "models/gyrokinetic/terms/alfven_wave.hpp"

namespace alfven::gyrokinetic {
namespace {

Extremes extremes_of(const Tube& tube, int row, int z) {
  const double ky = tube.ky_values[row], spacing = tube.kx_spacing;
  const bool shears = tube.shearing_rate != 0;
  const double kx = tube.kx_values.back() + (shears && ky != 0 ? spacing / 2 : 0);
  double nearest = -tube.gxy[z] / tube.gxx[z] * ky;
  if (!shears) nearest = std::nearbyint(nearest / spacing) * spacing;
  nearest = ky == 0 ? spacing : std::clamp(nearest, -kx, kx);
  return {kx, ky, tube.k_squared(z, nearest, ky),
          std::max(tube.k_squared(z, -kx, ky), tube.k_squared(z, kx, ky)),
          tube.twist[row] != 0 && (z == 0 || z == tube.z.total - 1)};
}

// Collisions act on the potential's part of g too. At small k_perp the few particles that their
// differences lose make a large potential, and so a rate far above the collision frequency. That
// rate is this over the permittivity.
double charge_leak(const Tube& tube, const LinearTerms::Tables& tables, int z) {
  double leak = 0;
  for (int s = 0; s < tube.species_count() && tube.gyro_collisions; ++s) {
    double particles = 0;
    for (Plane plane{s, z, 0}; plane.mu < tube.mu.total; ++plane.mu) {
      particles += LenardBernstein(tube, plane).particle_error(tube, plane, tables);
    }
    const Species& one = tube.species[s];
    leak += one.density * one.charge * one.charge / one.temperature * std::abs(particles) *
            tube.density_factor(s, z);
  }
  return leak;
}

// Tightens the limit by the terms of one species on one level of z, given for each mu.
template <class P>
void tighten(StepLimit& limit, const Tube& tube, const LinearTerms::Tables& tables, int species,
             std::span<const LinearTerms> planes, const Extremes& k, double wave_speed,
             double leak_rate) {
  const auto bound = [&](const char* term, int of, double frequency, double step_times_frequency,
                         double certain) {
    if (frequency > 0) limit.step = std::min(limit.step, step_times_frequency / frequency);
    if (certain * frequency <= limit.frequency) return;
    limit.frequency = certain * frequency;
    limit.term = term;
    limit.species = of;
  };
  std::array<double, LinearTerms::names.size()> largest{};
  double most_damping = 0;
  for (const LinearTerms& terms : planes) {
    auto* most = largest.begin();
    terms.frequencies<P>(tube, tables, k, [&](const auto& term, double frequency) {
      bound(term.name, species, frequency, term.step_times_frequency, 1);
      if (term.role == Role::numerical) most_damping += std::max(frequency - *most, 0.0);
      *most = std::max(*most, frequency);
      ++most;
    });
  }
  // The wave is streaming, as the fields modify it, so only the faster of the two counts. A wave
  // packet spans several points, and not all have the smallest k_perp.
  const Streaming& streaming = planes[0].term<Streaming>();
  const double wave =
      streaming.thermal_frequency(tube) * wave_speed / tube.species[species].thermal_speed;
  bound("the shear Alfven wave", -1, wave, 2, 0.8);
  const double beyond_streaming = std::max(wave - streaming.largest_frequency(tube, k), 0.0);
  // Damping and oscillation are at right angles in the complex plane, where the conservative
  // scheme keeps them apart.
  const double sum = std::accumulate(largest.begin(), largest.end(), leak_rate);
  const double damping = P::conservative ? most_damping : 0;
  const double total = std::hypot(sum - damping + beyond_streaming, damping);
  limit.safe = std::min(limit.safe, stability_bound / total);
  if (tube.species[species].charge < 0) return;
  limit.of_ions = std::min(limit.of_ions, stability_bound / std::hypot(sum - damping, damping));
}

}  // namespace

std::vector<StepLimit> step_limits(const Tube& tube) {
  const LinearTerms::Tables tables(tube);
  std::vector<StepLimit> limits(tube.ky.count);
  std::vector<LinearTerms> planes;
  for (int z = 0; z < tube.z.total; ++z) {
    planes.clear();
    for (int s = 0; s < tube.species_count(); ++s) {
      for (int mu = 0; mu < tube.mu.total; ++mu) planes.emplace_back(tube, Plane{s, z, mu});
    }
    const double leak = charge_leak(tube, tables, z);
    for (int row = 0; row < tube.ky.count; ++row) {
      const Extremes k = extremes_of(tube, row, z);
      const double wave_speed = alfven_wave_speed(
          tube, z, [&](int at) { return extremes_of(tube, row, at).least_k_perp_squared; });
      const double permittivity = screening_at(tube, z, k.least_k_perp_squared).permittivity;
      for (int s = 0; s < tube.species_count(); ++s) {
        with_physics<Pack>(tube, s, [&]<class P>(P) {
          const auto own = std::span(planes).subspan(Index{s} * tube.mu.total, tube.mu.total);
          tighten<P>(limits[row], tube, tables, s, own, k, wave_speed,
                     permittivity > 0 ? leak / permittivity : 0);
        });
      }
    }
  }
  return limits;
}

double linear_operations(const Tube& tube) {
  LinearTerms::InV<Counted> at{};
  at.v = at.v_squared = at.f = at.v_f = Counted::varying();
  at.entries.fill(at.v);
  const auto value = [](int /*n*/) { return complex(Counted::varying(), Counted::varying()); };
  double total = 0;
  for (int s = 0; s < tube.species_count(); ++s) {
    const LinearTerms terms(tube, {s, 0, 0});
    with_least_physics<Pack>(tube, s, [&]<class P>(P) {
      const Neighbourhood<P, Pack> here{tube, {s, 0, 0}};
      const auto dh_dt = terms.rows(here, all_terms);
      total += Counted::operations_in(
          [&] { dh_dt(Lane{0}, at, Values{value(0), value, value, value}); });
    });
  }
  return total / tube.species_count();
}

}  // namespace alfven::gyrokinetic
