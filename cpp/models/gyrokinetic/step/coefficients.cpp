#include "models/gyrokinetic/step/coefficients.hpp"

#include <cmath>

#include "models/gyrokinetic/terms/differences.hpp"

namespace alfven::gyrokinetic {
namespace {

Velocities velocities_of(const Tube& tube, int pack) {
  const auto speed = [&](int global) { return tube.speed(global); };
  const auto maxwellian = [&](int global) {
    return global >= 0 && global < tube.v.total ? std::exp(-0.5 * std::pow(speed(global), 2)) : 0.0;
  };
  Velocities table{};
  for (int lane = 0; lane < lanes; ++lane) {
    const int local = pack * lanes + lane, global = tube.v.first + local;
    table.v[lane] = speed(global);
    table.f[lane] = maxwellian(global);
    const auto f = [&](int n) { return maxwellian(global + n); };
    const auto v_f = [&](int n) { return speed(global + n) * f(n); };
    const auto collisions = [&](const auto& of) {
      return (second_derivative(of) / tube.dv + speed(global) * first_derivative(of)) / tube.dv;
    };
    table.dv_v_f[lane] = first_derivative(v_f) / tube.dv;
    table.v_collisions_of_v_f[lane] = collisions(v_f);
    table.v_collisions_of_f[lane] = collisions(f);
    if (tube.scheme == Scheme::conservative) {
      table.dv_v_f[lane] = 0;
      for (int i = 0; i < 4 && global < tube.v.total; ++i) {
        table.mirror_weights[i][lane] = tube.mirror_weights[Index{i} * tube.v.total + global];
        table.dv_v_f[lane] += table.mirror_weights[i][lane] * v_f(i < 2 ? i - 2 : i - 1);
      }
    }
    table.owned[lane] = local < tube.v.count ? 1 : 0;
  }
  table.v_squared = table.v * table.v;
  table.v_f = table.v * table.f;
  return table;
}

// The slope is S Dz (g / S), with S the root of F. The damping is the second difference of F times
// that of f / F, which is symmetric, keeps the particles and leaves a Maxwellian alone.
void set_conservative_weights(const Tube& tube, Plane plane, PlaneFactors& factors) {
  const auto u = around<2>([&](int n) {
    const int level = tube.z.is_split() ? plane.z + n : (plane.z + n + tube.z.total) % tube.z.total;
    return tube.u[tube.stored_z_mu({plane.species, level, plane.mu})];
  });
  const auto f_ratio = [&](int m, int n) { return std::exp((u(n) * u(n) - u(m) * u(m)) / 2); };
  const auto second = [](int n) { return n == 0 ? -2.0 : static_cast<double>(std::abs(n) == 1); };
  const double rate = tube.z_diffusion * tube.damping_profile[plane.z] / tube.damping_wavenumber;
  for (int n = -2; n <= 2; ++n) {
    const double slope = first_derivative_weights[n + 2] * std::sqrt(f_ratio(0, n));
    factors.z_slope[n + 2] = factors.streaming * slope;
    factors.z_slope_of_psi[n + 2] =
        factors.z_slope[n + 2] * maxwellian_of_u(u(n)) / factors.t_over_e;
    for (const int m : {-1, 0, 1}) {
      factors.z_damping[n + 2] -= rate * second(m) * second(n - m) * f_ratio(m, n);
    }
  }
}

PlaneFactors factors_of(const Tube& tube, Plane plane) {
  const Species& s = tube.species[plane.species];
  const double b = tube.b[tube.stored_z(plane.z)], du = tube.du[plane.z];
  const double u = tube.u[tube.stored_z_mu(plane)];
  const double parallel = s.thermal_speed / (b * tube.jacobian[plane.z]);
  const double log_slope = tube.db_dz[plane.z] / b;

  PlaneFactors factors{};
  factors.t_over_e = s.temperature / s.charge;
  factors.mu_b = u * u / 2;
  factors.drift_x = factors.t_over_e * tube.drift_x[plane.z];
  factors.drift_y = factors.t_over_e * tube.drift_y[plane.z];
  factors.curvature_y = factors.t_over_e * tube.curvature_y[plane.z];
  factors.drive =
      -factors.t_over_e * (s.density_gradient + s.temperature_gradient * (factors.mu_b - 1.5));
  factors.drive_v_squared = -factors.t_over_e * s.temperature_gradient / 2;
  factors.streaming = parallel / tube.dz;
  factors.collision_frequency = s.collision_frequency;
  factors.mirror = parallel * factors.mu_b * log_slope;
  if (tube.gyro_collisions) {
    factors.gyro_diffusion = std::pow(tube.larmor_radius(plane.species, plane.z), 2);
  }
  factors.volume = s.density * tube.volume[Index{plane.z} * tube.mu.count + plane.mu];

  if (tube.scheme == Scheme::conservative) {
    factors.mirror = parallel * tube.mirror_force[Index{plane.z} * tube.mu.count + plane.mu];
    set_conservative_weights(tube, plane, factors);
  }

  const int global_mu = tube.mu.first + plane.mu;
  for (int n = 0; n < 5 && global_mu + n - 2 < tube.mu.total; ++n) {
    const double first = first_derivative_weights[n] / du;
    const double second = second_derivative_weights[n] / (du * du);
    factors.u_collisions[n] =
        s.collision_frequency * (global_mu == 0 ? 2 * second : second + (u + 1 / u) * first);
    factors.u_advection[n] = parallel * u * log_slope / 2 * first;
  }
  return factors;
}

}  // namespace

Coefficients::Coefficients(const Tube& tube) : planes_(tube.stored_planes()) {
  for (int pack = 0; pack < tube.packs(); ++pack) velocities_.push_back(velocities_of(tube, pack));

  for (int s = 0; s < tube.species_count(); ++s) {
    const double e_over_t = tube.species[s].charge / tube.species[s].temperature;
    for (const double u : tube.u) response_.push_back(e_over_t * maxwellian_of_u(u));
    for (int z = 0; z < tube.z.count; ++z) {
      for (int mu = 0; mu < tube.mu.count; ++mu) {
        planes_[tube.stored({s, z, mu})] = factors_of(tube, {s, z, mu});
      }
    }
  }
}

}  // namespace alfven::gyrokinetic
