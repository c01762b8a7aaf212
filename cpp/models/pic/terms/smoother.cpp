#include "models/pic/terms/smoother.hpp"

#include "models/pic/terms/stencils.hpp"

namespace alfven::pic {
namespace {

template <int Axes, int D>
ALFVEN_INLINE Pack filtered(const Stencils<D>& stencils, const double* node, double weight) {
  if constexpr (Axes == 0) {
    return load(node);
  } else {
    const Index step = stencils.stride(Axes - 1);
    return weight * (filtered<Axes - 1>(stencils, node - step, weight) +
                     filtered<Axes - 1>(stencils, node + step, weight)) +
           (1 - 2 * weight) * filtered<Axes - 1>(stencils, node, weight);
  }
}

}  // namespace

void Smoother::pass(FieldView from, FieldView to, Holds holds) {
  const Subdomain& subdomain = mesh_.subdomain;
  const Box interior = subdomain.interior(subdomain.nodes());
  const double weight = mesh_.setup.smoothing_weight;
  const auto fill_walls = [&] {
    for_each_wall(subdomain, [&](int axis, int side) {
      for (int c = 0; c < 3; ++c) {
        const bool held = (mesh_.setup.*holds)(axis, side, c);
        double* f = from[c];
        mirror(subdomain, subdomain.nodes(), axis, side, f, [&](Index i, Index in) {
          return held ? 2 * f[i + in] - f[i + 2 * in] : f[i + 2 * in];
        });
      }
    });
  };
  with_dimensions(subdomain.dimensions(), [&](auto D) {
    const auto filter = [&](const Box& box) {
      for_each_pack(subdomain, box, [=, stencils = Stencils<D>(mesh_)](Index i, int count) {
        unrolled<3>(
            [&](int c) { store(to[c] + i, filtered<D>(stencils, from[c] + i, weight), count); });
      });
    };
    mesh_.vector_ghosts.start(from);
    fill_walls();
    filter(interior);
    mesh_.vector_ghosts.finish(from);
    if (mesh_.comm.size() > 1) fill_walls();  // again, for the images of what has just come
    for_each_rim(subdomain.nodes(), interior, filter);
  });
}

void Smoother::apply(FieldView from, FieldView to, Holds holds) {
  for (int left = mesh_.setup.smoothing_passes; left > 0; --left) {
    const FieldView next = left % 2 == 1 ? to : between_;
    pass(from, next, holds);
    from = next;
  }
}

}  // namespace alfven::pic
