#include "models/pic/step/preconditioner.hpp"

#include <algorithm>
#include <cmath>

#include "models/pic/terms/stencils.hpp"

namespace alfven::pic {
namespace {

constexpr double most_sweeps = 200;

ALFVEN_INLINE void store_product(FieldView matrix, const Vector& v, FieldView to, Index i, int n) {
  unrolled<3>([&](int row) { store(to[row] + i, dot(load(matrix.from(3 * row), i), v), n); });
}

}  // namespace

Preconditioner::Preconditioner(Mesh& mesh, FieldView curl)
    : mesh_(mesh), curl_(curl), inverse_(mesh.subdomain, 9) {
  const Setup& setup = mesh.setup;
  const auto* spacing = setup.spacing.data();
  const double finest = *std::min_element(spacing, spacing + setup.dimensions);
  largest_eigenvalue_ = std::pow(2 * setup.theta * setup.dt / finest, 2);
  shift_ = 0.55 * largest_eigenvalue_;
}

void Preconditioner::prepare() {
  const double tau = mesh_.setup.theta * mesh_.setup.dt, shift = shift_;
  const FieldView mass = mesh_.mass(), weights = mesh_.electric_weight, inverse = inverse_;
  const FieldView conductance = mesh_.conductance;
  auto sums = sum_over<2>(mesh_.subdomain, mesh_.subdomain.nodes(), [=](Index i, int count) {
    const Vector weight = load(weights, i);
    std::array<Vector, 3> block;
    Pack trace{};
    unrolled<3>([&](int row) {
      unrolled<3>([&](int column) {
        const Pack entry = four_pi * tau * weight[row] * load(mass[3 * row + column] + i);
        block[row][column] = weight[column] > 0 ? entry : Pack{};
      });
      trace += block[row][row];
      block[row][row] += 1 + shift;
      if (conductance) block[row][row] += tau * load(conductance[row] + i);
    });
    const std::array cofactors{cross(block[1], block[2]), cross(block[2], block[0]),
                               cross(block[0], block[1])};
    const Pack scale = 1 / dot(block[0], cofactors[0]);
    unrolled<9>([&](int entry) {
      const Pack value = scale * cofactors[entry % 3][entry / 3];
      store(inverse[entry] + i, weight[entry / 3] > 0 ? value : Pack{}, count);
    });
    return std::array{3 / (3 + trace), broadcast(1)};
  });
  mesh_.comm.sum(sums);
  // Light crosses this many cells in a step, or before the plasma screens it.
  const double reach = std::sqrt(largest_eigenvalue_ * sums[0] / sums[1]);
  sweeps_ = reach > 0 ? static_cast<int>(std::min(reach, most_sweeps)) : 0;
}

void Preconditioner::apply(FieldView residual, FieldView correction) {
  const Subdomain& subdomain = mesh_.subdomain;
  const double tau = mesh_.setup.theta * mesh_.setup.dt, shift = shift_;
  const FieldView inverse = inverse_, weights = mesh_.electric_weight, curl = curl_;
  for_each_pack(subdomain, subdomain.nodes(), [=](Index i, int count) {
    store_product(inverse, load(residual, i), correction, i, count);
  });
  with_dimensions(subdomain.dimensions(), [&](auto D) {
    const Stencils<D> stencils(mesh_);
    for (int sweep = 0; sweep < sweeps_; ++sweep) {
      mesh_.fill_during(correction, mesh_.cells_round_nodes(), [=](Index i, int n) {
        const Vector value = stencils.curl_at_centre(correction, i);
        unrolled<3>([&](int c) { store(curl[c] + i, tau * tau * value[c], n); });
      });
      for_each_pack(subdomain, subdomain.nodes(), [=](Index i, int count) {
        const Vector second = stencils.curl_at_node(curl, i), weight = load(weights, i);
        Vector source = load(residual, i);
        unrolled<3>(
            [&](int c) { source[c] += shift * load(correction[c] + i) - weight[c] * second[c]; });
        store_product(inverse, source, correction, i, count);
      });
    }
  });
}

}  // namespace alfven::pic
