// J_k^pq of transfer.hpp, as the mean of U_p and U_q, where
//
//   U_p = n T (px ky - py kx) <I[Re X_q g_p g_k / F]>
//
// That needs g at p and k alone. So ranks that split ky share only X and the row of k.
#include <algorithm>
#include <optional>

#include "core/array.hpp"
#include "models/gyrokinetic/step/transfer.hpp"

namespace alfven::gyrokinetic {
namespace {

// A mode of the whole plane, by its places from kx = ky = 0.
struct Wave {
  int x, y;
};

// Under flow shear a triad closes in the frame of the flow, where each mode keeps its first kx.
class Triangles {
 public:
  Triangles(const Tube& tube, const Communicator& across_ky)
      : half_(tube.nkx / 2), rows_(tube.ky.total), kx_(tube.kx_values), table_(3 * rows_) {
    for (int j = 0; j < tube.ky.count; ++j) {
      const std::array row{tube.ky_values[j], tube.kx_offsets[j], double(tube.kx_moves[j])};
      std::ranges::copy(row, &table_[Index{3} * (tube.ky.first + j)]);
    }
    across_ky.sum(table_, "triads");
  }

  Wave wave(ModePlace place) const { return {place[1] - half_, place[0]}; }
  Index size() const { return (2 * rows_ - 1) * (2 * half_ + 1); }
  Index place(Wave p) const { return (p.y + rows_ - 1) * (2 * half_ + 1) + p.x + half_; }
  // In the half plane that is stored, of p or else of -p.
  Index stored(Wave p) const { return place(p.y < 0 ? Wave{-p.x, -p.y} : p) - place({-half_, 0}); }

  // The q of k and p, if it lies on the grid.
  std::optional<Wave> third(Wave k, Wave p) const {
    const int y = -k.y - p.y;
    if (std::abs(y) >= rows_) return {};
    const double x = moves(k.y) + moves(p.y) + moves(y) - k.x - p.x;
    return std::abs(x) <= half_ ? std::optional(Wave{static_cast<int>(x), y}) : std::nullopt;
  }

  double cross(Wave p, Wave k) const { return kx(p) * odd(k.y, 0) - odd(p.y, 0) * kx(k); }

 private:
  double odd(int y, int entry) const { return (y < 0 ? -1 : 1) * table_[3 * std::abs(y) + entry]; }
  double kx(Wave p) const { return kx_[p.x + half_] + odd(p.y, 1); }
  double moves(int y) const { return odd(y, 2); }

  int half_;
  Index rows_;
  const std::vector<double>& kx_;
  std::vector<double> table_;  // [ky >= 0][ky, offset in kx, moves]
};

// What all ky of a plane need: X of every mode, and g of each chosen k times the weights.
struct Shared {
  Array<std::array<Complex, 3>> x;
  Array<ComplexPack> g_k;

  void gather(const Tube& tube, const NonAdiabatic& on_plane, const std::vector<ModePlace>& chosen,
              const Communicator& across_ky) {
    x.clear();
    g_k.clear();
    const Index first = Index{tube.ky.first} * tube.nkx;
    for (Index mode = 0; mode < tube.modes(); ++mode) x[first + mode] = on_plane.x(mode);
    for (Index i = 0; i < std::ssize(chosen); ++i) {
      const Index mode = Index{chosen[i][0]} * tube.nkx + chosen[i][1] - first;
      if (mode < 0 || mode >= tube.modes()) continue;
      on_plane.for_each_vector(mode, [&](int n, const ComplexPack& g) {
        g_k[i * tube.packs() + n] = on_plane.weights(n) * g;
      });
    }
    across_ky.sum(x.doubles(), "triads");
    across_ky.sum(g_k.doubles(), "triads");
  }
};

// U_p of one plane by part of X, over the cross product. `mode` is this rank's p, or -p.
std::array<double, 3> coupling(const State<Pack>& state, const NonAdiabatic& on_plane, Index mode,
                               bool conjugate, const ComplexPack* g_k,
                               const std::array<Complex, 3>& x_q) {
  ComplexPack density{}, flow{};
  on_plane.for_each_vector(mode, [&](int n, const ComplexPack& g) {
    const ComplexPack product = (conjugate ? conj(g) : g) * g_k[n];
    density += product;
    flow += state.coefficients.velocities()[n].v * product;
  });
  const Complex total = sum(density);
  return {(x_q[0] * total).re, (x_q[1] * sum(flow)).re, (x_q[2] * total).re};
}

}  // namespace

std::vector<double> triad_transfer(const State<Pack>& state, const Ranks& ranks,
                                   const std::vector<ModePlace>& chosen) {
  const Tube& tube = state.tube;
  for (const auto [ky, kx] : chosen) {
    if (ky < 0 || ky >= tube.ky.total || kx < 0 || kx >= tube.nkx) {
      throw std::out_of_range("the mode lies outside the grid");
    }
  }
  const Communicator across_ky = ranks.all.split(ranks.grid.leader({"xy"}));
  const Triangles triangles(tube, across_ky);
  const Index count = std::ssize(chosen), per_part = tube.species_count() * triangles.size();
  Shared shared{Array<std::array<Complex, 3>>(Index{tube.ky.total} * tube.nkx),
                Array<ComplexPack>(count * tube.packs())};
  std::vector<double> transfer(count * 3 * per_part);

  // U comes first and the mean afterwards, so that each task writes only its own rows.
  std::vector<double> u(transfer.size());
  const auto for_each_triad = [&](Index i, int row, const auto& body) {
    const Wave k = triangles.wave(chosen[i]);
    for (const int sign : {1, -1}) {
      for (int kx = 0; kx < tube.nkx && (sign > 0 || tube.ky.first + row > 0); ++kx) {
        const Wave own = triangles.wave({tube.ky.first + row, kx}), p{sign * own.x, sign * own.y};
        if (const auto q = triangles.third(k, p)) body(Index{row} * tube.nkx + kx, k, p, *q);
      }
    }
  };
  const auto add_plane = [&](Plane plane) {
    const NonAdiabatic on_plane(state, plane);
    shared.gather(tube, on_plane, chosen, across_ky);
    parallel_for(count * tube.ky.count, [&](Index task) {
      const Index i = task / tube.ky.count;
      double* of_species = &u[i * 3 * per_part + plane.species * triangles.size()];
      const int row = static_cast<int>(task % tube.ky.count);
      for_each_triad(i, row, [&](Index mode, Wave k, Wave p, Wave q) {
        std::array<Complex, 3> x_q = shared.x[triangles.stored(q)];
        for (Complex& part : x_q) part = q.y < 0 ? conj(part) : part;
        const auto parts =
            coupling(state, on_plane, mode, p.y < 0, &shared.g_k[i * tube.packs()], x_q);
        for (Index part = 0; part < 3; ++part) {
          of_species[part * per_part + triangles.place(p)] += triangles.cross(p, k) * parts[part];
        }
      });
    });
  };
  for (int s = 0; s < tube.species_count(); ++s) {
    for (int z = 0; z < tube.z.count; ++z) {
      for (int mu = 0; mu < tube.mu.count; ++mu) add_plane({s, z, mu});
    }
  }

  for (Index first = 0; first < std::ssize(u); first += triangles.size()) {
    for (int row = 0; row < tube.ky.count; ++row) {
      for_each_triad(first / (3 * per_part), row, [&](Index /*mode*/, Wave /*k*/, Wave p, Wave q) {
        transfer[first + triangles.place(p)] += u[first + triangles.place(p)] / 2;
        transfer[first + triangles.place(q)] += u[first + triangles.place(p)] / 2;
      });
    }
  }
  return transfer;
}

}  // namespace alfven::gyrokinetic
