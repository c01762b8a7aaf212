#include "models/equilibrium/step/last_surface.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

namespace alfven::equilibrium {
namespace {

double cell_of(const SplineFlux& flux) { return std::min(flux.r().spacing(), flux.z().spacing()); }

// The flux along a straight line.
struct Line {
  const SplineFlux* flux;
  double r, z, along_r, along_z;

  struct Value {
    double psi, slope;
  };
  Value at(double s) const {
    const auto [psi, by_r, by_z] = flux->at(r + s * along_r, z + s * along_z);
    return {psi, by_r * along_r + by_z * along_z};
  }
  Landmark mark(double s) const { return {r + s * along_r, z + s * along_z, at(s).psi}; }

  // Where the slope vanishes between two places at which it has opposite signs.
  double turning_point(double falling, double rising) const {
    return root(falling, rising, [&](double s) {
      const auto c = flux->curved(r + s * along_r, z + s * along_z);
      return Value{c.by_r * along_r + c.by_z * along_z,
                   (c.rr * along_r + 2 * c.rz * along_z) * along_r + c.zz * along_z * along_z};
    });
  }

  // Newton's method, kept between a place where the function is below 0 and one where it is above.
  template <class Function>
  static double root(double below, double above, const Function& function) {
    const double slack = 1e-9 * std::abs(above - below);
    double s = (below + above) / 2;
    for (int count = 0; count < 60; ++count) {
      const auto [value, slope] = function(s);
      (value < 0 ? below : above) = s;
      const double next = s - value / slope;
      if (std::abs(next - s) < slack) return next;
      s = (next - below) * (next - above) < 0 ? next : (below + above) / 2;
    }
    return s;
  }
};

// Newton's method for grad psi = 0, in steps of a cell at most.
std::optional<Landmark> polished(const SplineFlux& flux, double r, double z) {
  const double cell = cell_of(flux);
  for (int count = 0; count < 12; ++count) {
    const auto c = flux.curved(r, z);
    const double determinant = c.rr * c.zz - c.rz * c.rz;
    const double dr = (c.rz * c.by_z - c.zz * c.by_r) / determinant,
                 dz = (c.rz * c.by_r - c.rr * c.by_z) / determinant;
    const double length = std::sqrt(dr * dr + dz * dz), share = cell / std::max(length, cell);
    r += share * dr;
    z += share * dz;
    if (!flux.r().holds(r) || !flux.z().holds(z)) break;
    if (length < 1e-8 * cell) return Landmark{r, z, c.value};
  }
  return {};
}

}  // namespace

CriticalPoints critical_points(const SplineFlux& flux) {
  const auto gradients = flux.gradients();
  const Index rows = flux.z().cells + 1;
  const auto turns = [&](Index corner, int part) {
    const auto [least, most] =
        std::minmax({gradients[corner][part], gradients[corner + 1][part],
                     gradients[corner + rows][part], gradients[corner + rows + 1][part]});
    // With a margin, as a line on which the derivative vanishes may cut one edge twice.
    return least < (most - least) / 4 && most > (least - most) / 4;
  };
  CriticalPoints found;
  for (int i = 0; i < flux.r().cells; ++i) {
    for (int j = 0; j < flux.z().cells; ++j) {
      if (!turns(i * rows + j, 0) || !turns(i * rows + j, 1)) continue;
      const auto point = polished(flux, flux.r().low + (i + 0.5) * flux.r().spacing(),
                                  flux.z().low + (j + 0.5) * flux.z().spacing());
      if (!point) continue;
      const auto c = flux.curved(point->r, point->z);
      const bool saddle = c.rr * c.zz < c.rz * c.rz;
      auto& kind = saddle ? found.saddles : found.minima;
      const bool known = std::ranges::any_of(kind, [&](const Landmark& other) {
        return std::abs(other.r - point->r) + std::abs(other.z - point->z) < 1e-4 * cell_of(flux);
      });
      if (!known && (saddle || c.rr > 0)) kind.push_back(*point);
    }
  }
  std::ranges::sort(found.minima, {}, &Landmark::psi);
  std::ranges::sort(found.saddles, {}, &Landmark::psi);
  return found;
}

bool in_sight(const SplineFlux& flux, const Landmark& axis, const Landmark& point) {
  constexpr int samples = 32;
  const Line line{&flux, axis.r, axis.z, point.r - axis.r, point.z - axis.z};
  for (int k = samples; k > 0; --k) {
    if (!(line.at((k - 1e-3) / samples).slope > 0)) return false;
  }
  return true;
}

Landmark contact(const SplineFlux& flux, const Landmark& axis, std::span<const double> wall) {
  std::vector<Landmark> dips;
  for (std::size_t n = 0; n + 2 < wall.size(); n += 2) {
    const Line side{&flux, wall[n], wall[n + 1], wall[n + 2] - wall[n], wall[n + 3] - wall[n + 1]};
    const double pieces = std::ceil(std::hypot(side.along_r, side.along_z) / cell_of(flux));
    double slope = side.at(0).slope;
    if (slope >= 0) dips.push_back(side.mark(0));
    for (int k = 1; k <= pieces; ++k) {
      const double before = std::exchange(slope, side.at(k / pieces).slope);
      if (before < 0 && slope >= 0)
        dips.push_back(side.mark(side.turning_point((k - 1) / pieces, k / pieces)));
    }
  }
  const double slack = 1e-9 * cell_of(flux);
  std::erase_if(dips, [&](const Landmark& dip) {
    return !(dip.psi > axis.psi) || dip.r < flux.r().low - slack || dip.r > flux.r().high + slack ||
           dip.z < flux.z().low - slack || dip.z > flux.z().high + slack;
  });
  std::ranges::sort(dips, {}, &Landmark::psi);
  const auto first =
      std::ranges::find_if(dips, [&](const Landmark& dip) { return in_sight(flux, axis, dip); });
  return first == dips.end() ? Landmark{0, 0, std::numeric_limits<double>::infinity()} : *first;
}

double distance_to(const SplineFlux& flux, const Landmark& axis, double angle, double level) {
  const Line ray{&flux, axis.r, axis.z, std::cos(angle), std::sin(angle)};
  const auto to_edge = [](const Knots& knots, double from, double along) {
    return (along > 0 ? knots.high - from : from - knots.low) / std::abs(along);
  };
  const double reach =
      std::min(to_edge(flux.r(), axis.r, ray.along_r), to_edge(flux.z(), axis.z, ray.along_z));
  const double stride = std::max(cell_of(flux), reach / 32);
  for (double inside = 0; inside < reach;) {
    double outside = std::min(inside + stride, reach);
    auto there = ray.at(outside);
    if (there.psi < level && there.slope < 0) {
      outside = ray.turning_point(outside, inside);
      there = ray.at(outside);
      if (there.psi < level) return outside;
    }
    if (there.psi >= level) {
      return Line::root(inside, outside, [&](double s) {
        const auto [psi, slope] = ray.at(s);
        return Line::Value{psi - level, slope};
      });
    }
    inside = outside;
  }
  return reach;
}

}  // namespace alfven::equilibrium
