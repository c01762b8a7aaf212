#include "models/hybrid_vlasov/step/electric_field.hpp"

#include <algorithm>

#include "models/hybrid_vlasov/terms/ohm/sum.hpp"

namespace alfven::hybrid_vlasov {
namespace {

template <class Component>
ALFVEN_INLINE auto from_axis(int a, const Component& component) {
  return Abc<decltype(component(0))>{component(a), component((a + 1) % 3), component((a + 2) % 3)};
}

// The values of a field near a vector of edges.
struct Stored {
  const double* own;
  ALFVEN_INLINE Pack operator()(Index offset) const { return load(own + offset); }
};

// Ohm's law on the edges along one axis.
class Edges {
 public:
  Edges(const Mesh& mesh, FieldView magnetic, int a)
      : setup_(mesh.setup),
        step_(from_axis(a, [&](int c) { return Steps(mesh).index[c]; })),
        per_dx_(from_axis(a, [&](int c) { return Steps(mesh).inverse_length[c]; })),
        b0_(components(a, mesh.background_edges.from(3 * a))),
        b1_(components(a, magnetic)),
        current_(components(a, mesh.current)),
        u_(components(a, mesh.ions.from(weighted_flow))),
        ions_(mesh.ions),
        solved_(mesh.solved_edges[a]),
        electric_(mesh.electric[a]) {}

  // Stores E, and returns the FieldRates.
  ALFVEN_INLINE std::array<Pack, 2> operator()(Index i, int count) const {
    const Edge<Stored> edge{.step = step_,
                            .per_dx = per_dx_,
                            .b0 = {load(b0_.a + i), load(b0_.b + i), load(b0_.c + i)},
                            .b1 = {{b1_.a + i}, {b1_.b + i}, {b1_.c + i}},
                            .current = {{current_.a + i}, {current_.b + i}, {current_.c + i}},
                            .u_b = {u_.b + i},
                            .u_c = {u_.c + i},
                            .charge_density = {ions_[charge_density] + i},
                            .mass_density = {ions_[mass_density] + i},
                            .pressure = {ions_[pressure] + i}};
    const auto [e, waves, damping] = ohms_law(setup_, edge);
    const Mask solved = load(solved_ + i) > 0;
    store(electric_ + i, solved ? e : Pack{}, count);
    return {solved ? waves : Pack{}, solved ? damping : Pack{}};
  }

 private:
  static Abc<const double*> components(int a, FieldView field) {
    return from_axis(a, [&](int c) -> const double* { return field[c]; });
  }

  const Setup& setup_;
  Abc<Index> step_;
  Abc<double> per_dx_;
  Abc<const double*> b0_, b1_, current_, u_;
  FieldView ions_;
  const double* solved_;
  double* electric_;
};

template <class T>
struct Uniform {
  T value;
  T operator()(Index /*offset*/) const { return value; }
};

// An edge along the axis a in a uniform plasma. All that is not given has the value `rest`.
template <class T>
Edge<Uniform<T>> uniform_edge(const Setup& setup, int a, T field, T charge, T mass, T rest) {
  const Uniform<T> f{rest};
  return {.step = from_axis(a, [&](int c) { return Index{setup.resolves(c)}; }),
          .per_dx = from_axis(a, [&](int c) { return setup.resolves(c) / setup.spacing[c]; }),
          .b0 = {field, rest, rest},
          .b1 = {f, f, f},
          .current = {f, f, f},
          .u_b = f,
          .u_c = f,
          .charge_density = {charge},
          .mass_density = {mass},
          .pressure = f};
}

// Ampere's law, J = curl B1 / mu0, along the axis a. rise(c, axis) is a difference of B1[c].
template <class Rise>
ALFVEN_INLINE auto ampere(int a, const Vector& per_dx, const Rise& rise) {
  const int b = (a + 1) % 3, c = (a + 2) % 3;
  return rise(c, b) * (per_dx[b] / mu0) - rise(b, c) * (per_dx[c] / mu0);
}

}  // namespace

void find_current(Mesh& mesh, FieldView magnetic) {
  const Steps steps(mesh);
  const FieldView current = mesh.current;
  for_each_pack(mesh.subdomain, mesh.grown(1, 1), [=](Index i, int count) {
    const auto rise = [&](int c, int axis) {
      return load(magnetic[c] + i) - load(magnetic[c] + i - steps.index[axis]);
    };
    unrolled<3>(
        [&](int a) { store(current[a] + i, ampere(a, steps.inverse_length, rise), count); });
  });
}

FieldRates find_electric(Mesh& mesh, FieldView magnetic) {
  FieldRates rates{};
  for (int axis = 0; axis < 3; ++axis) {
    const auto [waves, damping] =
        max_over<2>(mesh.subdomain, mesh.subdomain.cells(), Edges(mesh, magnetic, axis));
    rates = {std::max(rates.waves, waves), std::max(rates.damping, damping)};
  }
  return rates;
}

double fastest_field_wave(const Setup& setup, std::span<const std::array<double, 3>> plasmas) {
  double rate = 0;
  for (const auto& [field, charge, mass] : plasmas) {
    for (int a = 0; a < 3; ++a) {
      rate =
          std::max(rate, ohms_law(setup, uniform_edge(setup, a, field, charge, mass, 0.0)).waves);
    }
  }
  return rate;
}

int field_operations(const Setup& setup) {
  const Counted x = Counted::varying();
  return Counted::operations_in([&] {
    for (int a = 0; a < 3; ++a) {
      ampere(a, {}, [&](int /*c*/, int /*axis*/) { return x - x; });
      ohms_law(setup, uniform_edge(setup, a, x, x, x, x));
    }
  });
}

}  // namespace alfven::hybrid_vlasov
