#include "models/drift_kinetic/terms/field.hpp"

#include <algorithm>

namespace alfven::drift_kinetic {
namespace {

enum Part : int { potential, radial, parallel, parts };
struct Work;

// Point j of a line of complex vectors.
double* point(ComplexPack* line, int j) { return values(&line[j / lanes].re) + j % lanes; }

// The wavenumber along the field, in units of b_z / R0. At the Nyquist limit it has no sign.
double parallel_number(const Mesh& mesh, int m, int n, bool aligned) {
  const double twist = 2 * m == mesh.ntheta ? 0 : mesh.iota * m;
  const double least = std::remainder(aligned ? n + twist : n, mesh.nz);
  return (2 * std::abs(least) == mesh.nz ? 0 : least) + (aligned ? 0 : twist);
}

// One body for every transform, which copies its points in and out.
template <int Sign>
void transform(const Fft& fft, ComplexPack* points) {
  fft.transform<Sign>([=](int j) { return points[j]; },
                      [=](int k, const ComplexPack& value) { store(points[k], value); },
                      points + fft.size());
}

ComplexPack* points_for(const Fft& fft) {
  return thread_scratch<ComplexPack, Work>(fft.size() + fft.scratch_size());
}

}  // namespace

Field::Field(const Mesh& mesh, bool aligned)
    : density(mesh),
      phi(mesh),
      phi_r(mesh),
      phi_theta(mesh),
      phi_parallel(mesh),
      mesh_(mesh),
      aligned_(aligned),
      harmonics_(mesh.ntheta / 2 + 1),
      along_theta_(mesh.ntheta),
      along_z_(mesh.nz),
      zonal_(radial_system(0, !mesh.zonal_flows)),
      b_z_(mesh.line()),
      spectra_(Index{parts} * harmonics_ * mesh.nz * mesh.line()) {
  for (int m = 0; m < harmonics_; ++m) systems_.push_back(radial_system(m, true));
  double upper = 0;
  for (int j = 0; j < mesh.nr; ++j) {
    // The slopes of the natural spline: s_(j-1) + 4 s_j + s_(j+1) = 3 (phi_(j+1) - phi_(j-1)) / dr.
    const double pivot = 1 / ((j == 0 || j == mesh.nr - 1 ? 2 : 4) - upper);
    slope_.push_back({3 * pivot / mesh.dr, pivot, upper = pivot});
    values(b_z_.data())[j] = mesh.b_z(mesh.r(j));
  }
}

Field::System Field::radial_system(int m, bool shielded) const {
  System rows(mesh_.nr);  // a row of zeros says phi = 0
  const double second = 1 / (mesh_.dr * mesh_.dr), points = double(mesh_.ntheta) * mesh_.nz;
  for (int j = m == 0 ? 0 : 1; j < mesh_.nr - 1; ++j) {
    const double r = mesh_.r(j), first = (1 / r + mesh_.density_slope[j]) / (2 * mesh_.dr);
    const double shielding = shielded ? 1 / mesh_.electron_temperature[j] : 0;
    const double centre = 2 * second + (m / r) * (m / r) + shielding;
    const double below = j == 0 ? 0 : first - second;  // phi_r = 0 mirrors point 1
    const double above = j == 0 ? -2 * second : -first - second;
    const double pivot = 1 / (centre - (j == 0 ? 0 : below * rows[j - 1].upper));
    rows[j] = {pivot / (mesh_.density[j] * points), pivot * below, pivot * above};
  }
  return rows;
}

bool Field::solve() {
  const int line = mesh_.line();
  parallel_for(mesh_.nz, [&](Index z) {
    ComplexPack* points = points_for(along_theta_);
    for (int i = 0; i < line; ++i) {
      for (int j = 0; j < mesh_.ntheta; ++j) points[j] = {density[z][j * line + i], Pack{}};
      transform<-1>(along_theta_, points);
      for (int m = 0; m < harmonics_; ++m) store(spectrum(potential, m, z)[i], points[m]);
    }
  });
  parallel_for(harmonics_, [&](Index m) { solve_harmonic(m); });
  parallel_for(mesh_.nz, [&](Index z) { synthesise(z); });
  // The transforms spread anything that is not finite over every line.
  return std::isfinite(sum(phi[0][0] * phi[0][0]));
}

void Field::solve_harmonic(int m) {
  const int line = mesh_.line(), nz = mesh_.nz, nr = mesh_.nr;
  const auto along_z = [&](Part part, auto sign) {
    ComplexPack* points = points_for(along_z_);
    for (int i = 0; i < line; ++i) {
      for (int z = 0; z < nz; ++z) store(points[z], spectrum(part, m, z)[i]);
      transform<sign>(along_z_, points);
      for (int z = 0; z < nz; ++z) store(spectrum(part, m, z)[i], points[z]);
    }
  };
  const auto solve_system = [&](const System& rows, ComplexPack* x, const auto& source) {
    Complex last{};
    const auto keep = [&](int j) { *point(x, j) = last.re, point(x, j)[lanes] = last.im; };
    for (int j = 0; j < nr; ++j) last = rows[j].scale * source(j) - rows[j].lower * last, keep(j);
    for (int j = nr - 2; j >= 0; --j) {
      last = Complex{*point(x, j), point(x, j)[lanes]} - rows[j].upper * last;
      keep(j);
    }
  };

  along_z(potential, std::integral_constant<int, -1>{});
  for (int n = 0; n < nz; ++n) {
    ComplexPack* mode = spectrum(potential, m, n);
    const auto at = [=](int j) { return Complex{*point(mode, j), point(mode, j)[lanes]}; };
    solve_system(m == 0 && n == 0 ? zonal_ : systems_[m], mode, at);
    solve_system(slope_, spectrum(radial, m, n),
                 [&](int j) { return at(std::min(j + 1, nr - 1)) - at(std::max(j - 1, 0)); });
    const double k = parallel_number(mesh_, m, n, aligned_) / mesh_.major_radius;
    for (int i = 0; i < line; ++i) {
      store(spectrum(parallel, m, n)[i], k * b_z_[i] * times_i(mode[i]));
    }
  }
  for (const Part part : {potential, radial, parallel}) {
    along_z(part, std::integral_constant<int, 1>{});
  }
}

// Two real quantities share each transform, as its real and imaginary parts.
void Field::synthesise(int z) {
  const int line = mesh_.line(), ntheta = mesh_.ntheta;
  ComplexPack* points = points_for(along_theta_);
  const auto both = [&](int i, Volume& real, Volume& imaginary, const auto& harmonics) {
    for (int m = 0; m < harmonics_; ++m) {
      const auto [a, b] = harmonics(m);
      if (m > 0) store(points[ntheta - m], conj(a) + times_i(conj(b)));
      store(points[m], a + times_i(b));
    }
    transform<1>(along_theta_, points);
    for (int j = 0; j < ntheta; ++j) {
      real[z][j * line + i] = points[j].re;
      imaginary[z][j * line + i] = points[j].im;
    }
  };
  for (int i = 0; i < line; ++i) {
    both(i, phi, phi_theta, [&](int m) {
      const ComplexPack mode = spectrum(potential, m, z)[i];
      return std::pair(mode, (2 * m == ntheta ? 0.0 : m) * times_i(mode));
    });
    both(i, phi_r, phi_parallel,
         [&](int m) { return std::pair(spectrum(radial, m, z)[i], spectrum(parallel, m, z)[i]); });
  }
}

}  // namespace alfven::drift_kinetic
