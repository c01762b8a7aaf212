#include "models/pic/terms/gauss.hpp"

#include <cmath>

#include "models/pic/terms/stencils.hpp"

namespace alfven::pic {

void GaussCorrection::update_potentials() {
  if (!mesh_.nudge_potential) return;
  constexpr double least_density = 1e-10;
  const Subdomain& subdomain = mesh_.subdomain;
  const Setup& setup = mesh_.setup;
  const FieldView potentials = mesh_.nudge_potential, densities = mesh_.charge_densities();
  const FieldView electric = mesh_.electric, means = mesh_.gauss_means;
  const double *volume = mesh_.volume[0], *background = mesh_.background[0];
  with_dimensions(subdomain.dimensions(), [&](auto D) {
    const Stencils<D> stencils(mesh_);
    for_each_pack(subdomain, subdomain.cells(), [=, &setup](Index i, int count) {
      Pack total = load(background + i);
      for (int s = 0; s < setup.species_count(); ++s) {
        const Pack density = stencils.mean_at_centre(
            i, [&](Index node) { return load(densities[s] + node) / load(volume + node); });
        store(potentials[s] + i, density, count);
        total += density;
      }
      const auto running_mean = [&](double* mean, double rate, Pack newest) {
        const Pack value = (1 - rate) * load(mean) + rate * newest;
        store(mean, value, count);
        return value;
      };
      const Pack charge = running_mean(means[0] + i, setup.gauss_charge_rate, total);
      const Pack divergence = running_mean(means[1] + i, setup.gauss_field_rate,
                                           stencils.divergence_at_centre(electric, i));
      const Pack excess = setup.gauss_strength * (charge - divergence / four_pi);
      for (int s = 0; s < setup.species_count(); ++s) {
        const double floor = std::copysign(least_density, setup.beta(s));
        store(potentials[s] + i, excess / (load(potentials[s] + i) + floor), count);
      }
    });
  });
  ghosts_.fill(potentials);
  for_each_wall(subdomain, [&](int axis, int side) {
    for (int s = 0; s < setup.species_count(); ++s) {
      double* r = potentials[s];
      mirror(subdomain, subdomain.cells(), axis, side, r,
             [r](Index i, Index in) { return r[i + in]; });
    }
  });
}

}  // namespace alfven::pic
