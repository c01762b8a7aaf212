// Along an axis, a product of two weights is (1 - x)^2, x (1 - x) or x^2. So a cell has 9 x 3^D
// sums for M, and they are a small matrix product over its particles. That is staged for all
// species, accumulated in registers, and added to the mesh once for each cell.
#include "models/pic/step/deposit.hpp"

#include <algorithm>

#include "models/pic/terms/shape.hpp"

namespace alfven::pic {
namespace {

// Blocks in a batch, which must stay in the first cache.
template <int D>
constexpr int most_staged = (D == 3 ? 88 : 144) / lanes;

// sums[row][column] += rows(block)[row] * columns(block)[column], over the staged blocks.
// With `blocks`, it also asks memory for one of `Parts` parts of the next batch.
template <int D, int Parts, int Rows, int Columns, int Width, class Staged, class Row, class Column>
ALFVEN_INLINE void accumulate(Pack* __restrict sums, bool fresh, const Staged* staged, int count,
                              const Row& row, const Column& column, Pack* const* blocks = nullptr,
                              int part = 0) {
  std::array<Pack, Rows * Columns> held;
  const auto place = [&](int k) -> Pack& { return sums[k / Columns * Width + k % Columns]; };
  if (fresh) {
    unrolled<Rows * Columns>([&](int k) { held[k] = Pack{}; });
  } else {
    unrolled<Rows * Columns>([&](int k) { held[k] = place(k); });
  }
  for (const Staged* block = staged; block < staged + count; ++block) {
    if constexpr (Parts > 0) Walk::prefetch<D, most_staged<D>, Parts>(blocks++, part);
    std::array<Pack, Rows> factors;
    unrolled<Rows>([&](int r) { factors[r] = row(*block, r); });
    unrolled<Columns>([&](int c) {
      Pack value = column(*block, c);
      keep_in_register(value);
      unrolled<Rows>([&](int r) { held[r * Columns + c] += factors[r] * value; });
    });
  }
  unrolled<Rows * Columns>([&](int k) { place(k) = held[k]; });
}

template <int D>
class CellSums {
 public:
  static constexpr int corners = 1 << D, across = power_of_three(D - 1);

  // Takes the blocks of a walk in turn.
  CellSums(const Mesh& mesh, Pack* const* blocks)
      : next_(blocks), moments_(mesh.moments), stencils_(mesh) {
    const Index component = moments_.component_stride;
    for (int k = 0; k < mass_sums; ++k) {
      int kind = 0, corner = 0;
      for (int axis = 0; axis < D; ++axis) {
        kind |= int{ternary_digit(k / 9, axis) == 1} << axis;
        corner |= int{ternary_digit(k / 9, axis) == 2} << axis;
      }
      offsets_[k] = (9 * kind + k % 9) * component + stencils_.corner_offset(corner);
    }
    for (int k = 0; k < 3 * corners; ++k) {
      offsets_[mass_sums + k] =
          (mass_components(D) + k / corners) * component + stencils_.corner_offset(k % corners);
    }
    for (int k = all_sums; k < std::ssize(sums_); ++k) sums_[k] = Pack{};
  }

  // Stages the particles of a species, and deposits their charge.
  [[gnu::flatten]] void add(int count, double beta, const CellField<D>& magnetic,
                            double* charge_density) {
    std::array<Pack, lanes * packs_for(corners)> charges{};
    while (count > 0) {
      const int batch = std::min(packs_for(count), most_staged<D> - staged_count_);
      std::array<Pack, corners> held{};
      for (Staged *to = &staged_[staged_count_], *end = to + batch; to < end; ++to) {
        const Block<D> block(*next_++, count);
        count -= lanes;
        const auto weights = corner_weights<D>(block.position);
        unrolled<corners>([&](int k) {
          to->weights[k] = weights[k];
          held[k] += block.charge * weights[k];
        });
        stage_products(block.position, *to);
        stage_response(block, beta, magnetic.at(block.position), *to);
      }
      unrolled<corners>([&](int k) { charges[k] += held[k]; });
      staged_count_ += batch;
      if (staged_count_ == most_staged<D>) multiply();
    }
    unrolled<packs_for(corners)>([&](int group) {
      const Pack totals = sum_each(&charges[group * lanes]);
      unrolled<std::min(lanes, corners)>([&](int lane) {
        charge_density[stencils_.corner_offset(group * lanes + lane)] += totals[lane];
      });
    });
  }

  void finish(Index cell) {
    if (staged_count_ > 0) multiply();
    if (std::exchange(fresh_, true)) return;
    alignas(Pack) std::array<double, lanes * packs_for(all_sums)> totals;
    for (int k = 0; k < all_sums; k += lanes) store(&totals[k], sum_each(&sums_[k]));
    double* origin = moments_[0] + cell;
#pragma GCC unroll 4
    for (int k = 0; k < all_sums; ++k) origin[offsets_[k]] += totals[k];
  }

 private:
  static constexpr int mass_sums = 27 * across, all_sums = mass_sums + 3 * corners;
  static constexpr int columns = vector_registers >= 32 ? 9 : 3;

  struct Staged {
    std::array<Pack, 9> response;  // beta q alpha
    std::array<Pack, 3> along_x;
    std::array<Pack, across> across_x;
    Vector current;
    std::array<Pack, corners> weights;
  };

  ALFVEN_INLINE static void stage_products(const Position<D>& position, Staged& to) {
    std::array<std::array<Pack, 3>, D> products;
    unrolled<D>([&](int axis) {
      const Pack high = position[axis], low = 1 - high;
      products[axis] = {low * low, low * high, high * high};
    });
    to.along_x = products[0];
    if constexpr (D == 2) to.across_x = products[1];
    if constexpr (D == 3) {
      unrolled<9>([&](int k) { to.across_x[k] = products[1][k % 3] * products[2][k / 3]; });
    }
  }

  ALFVEN_INLINE static void stage_response(const Block<D>& block, double beta, const Vector& field,
                                           Staged& to) {
    const Vector b{beta * field[0], beta * field[1], beta * field[2]};
    const Pack charge = block.charge / (1 + dot(b, b)), scale = beta * charge;
    const Vector turned = rotated(block.velocity, b);
    unrolled<3>([&](int c) {
      const int next = (c + 1) % 3, last = (c + 2) % 3;
      const Pack scaled = scale * b[c], twist = scale * b[last];
      to.response[4 * c] = scale + scaled * b[c];
      to.response[3 * c + next] = scaled * b[next] + twist;
      to.response[3 * next + c] = scaled * b[next] - twist;
      to.current[c] = charge * turned[c];
    });
  }

  [[gnu::noinline, gnu::flatten]] void multiply() {
    const int count = std::exchange(staged_count_, 0);
    const bool fresh = std::exchange(fresh_, false);
    for (int outer = 0; outer < across; ++outer) {
      for (int first = 0; first < 9; first += columns) {
        accumulate<D, across, 3, columns, 9>(
            &sums_[27 * outer + first], fresh, staged_.data(), count,
            [=](const Staged& s, int r) {
              return D == 1 ? s.along_x[r] : s.along_x[r] * s.across_x[outer];
            },
            [=](const Staged& s, int c) { return s.response[first + c]; }, next_ - count, outer);
      }
    }
    constexpr int at_once = std::min(corners, columns == 9 ? 8 : 4);
    for (int first = 0; first < corners; first += at_once) {
      accumulate<D, 0, 3, at_once, corners>(
          &sums_[mass_sums + first], fresh, staged_.data(), count,
          [](const Staged& s, int r) { return s.current[r]; },
          [=](const Staged& s, int c) { return s.weights[first + c]; });
    }
  }

  std::array<Staged, most_staged<D>> staged_;
  std::array<Pack, lanes * packs_for(all_sums)> sums_;
  std::array<Index, all_sums> offsets_;
  Pack* const* next_;
  FieldView moments_;
  Stencils<D> stencils_;
  int staged_count_ = 0;
  bool fresh_ = true;
};

template <int D>
void deposit_run(const Mesh& mesh, const Particles& particles, const Box& run) {
  const Setup& setup = mesh.setup;
  Walk& walk = Walk::begin();
  run.for_each([&](const Point& cell) {
    for (int s = 0; s < setup.species_count(); ++s) walk.add(particles.chain(s, cell));
  });
  const Stencils<D> stencils(mesh);
  CellSums<D> sums(mesh, walk.blocks());
  run.for_each([&](const Point& cell) {
    const Index i = mesh.subdomain.at(cell);
    const CellField<D> magnetic(stencils, mesh.acting_magnetic, i);
    for (int s = 0; s < setup.species_count(); ++s) {
      const int count = particles.chain(s, cell).count;
      if (count > 0) sums.add(count, setup.beta(s), magnetic, mesh.charge_densities()[s] + i);
    }
    sums.finish(i);
  });
}

}  // namespace

Deposit::Deposit(Mesh& mesh)
    : mesh_(mesh),
      colours_(mesh),
      sum_(mesh.comm, moment_sum(mesh.subdomain, mesh.moments.components())),
      fill_(mesh.comm, moment_halo(mesh.subdomain, mesh.moments.components())) {}

void Deposit::response(const Particles& particles) {
  mesh_.moments.clear();
  with_dimensions(mesh_.setup.dimensions, [&](auto D) {
    colours_.deposit(mesh_.moments, sum_,
                     [&](const Box& run) { deposit_run<D>(mesh_, particles, run); });
  });
  fill_.fill(mesh_.moments);
}

}  // namespace alfven::pic
