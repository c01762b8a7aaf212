#include "models/pic/terms/maxwell.hpp"

#include "models/pic/terms/stencils.hpp"

namespace alfven::pic {
namespace {

// Sum over the 3^D nodes g' round g of M_gg' E_g'.
template <int D>
ALFVEN_INLINE Vector mass_product(const Stencils<D>& stencils, FieldView mass, FieldView electric,
                                  Index i) {
  Vector current{};
  for (int kind = 0; kind < 1 << D; ++kind) {
    // Each subset of this kind's axes leads back to a block that ends on node i. That block joins
    // all the pairs of nodes across its middle, of which one has node i.
    for (int back = kind;; back = (back - 1) & kind) {
      const Index block = i - stencils.corner_offset(back);
      const Vector e = load(electric, block + stencils.corner_offset(kind ^ back));
      unrolled<3>(
          [&](int row) { current[row] += dot(load(mass.from(9 * kind + 3 * row), block), e); });
      if (back == 0) break;
    }
  }
  return current;
}

}  // namespace

Maxwell::Maxwell(Mesh& mesh)
    : mesh_(mesh),
      subdomain_(mesh.subdomain),
      right_side_(subdomain_, 3),
      change_(subdomain_, 3),
      centred_(subdomain_, 3),
      current_(subdomain_, 3),
      unsmoothed_(subdomain_, 3),
      centred_magnetic_(subdomain_, 3),
      smoother_(mesh),
      preconditioner_(mesh, centred_magnetic_),
      gmres_(mesh.comm, 3 * subdomain_.field_size(),
             {mesh.setup.tolerance, mesh.setup.max_iterations, mesh.setup.restart}) {}

// current = weights (implicit + M electric), of which `implicit` and `weights` may be absent.
void Maxwell::respond(FieldView electric, FieldView implicit, FieldView weights,
                      FieldView current) {
  with_dimensions(subdomain_.dimensions(), [&](auto D) {
    const Stencils<D> stencils(mesh_);
    const FieldView mass = mesh_.mass();
    mesh_.fill_during(electric, subdomain_.nodes(), [=](Index i, int count) {
      Vector j = mass_product(stencils, mass, electric, i);
      if (implicit) unrolled<3>([&](int c) { j[c] += load(implicit[c] + i); });
      if (weights) unrolled<3>([&](int c) { j[c] *= load(weights[c] + i); });
      unrolled<3>([&](int c) { store(current[c] + i, j[c], count); });
    });
  });
}

// B^theta = B^n - tau curl E, on the cells round this rank's nodes.
void Maxwell::faraday(FieldView electric, bool sources) {
  with_dimensions(subdomain_.dimensions(), [&](auto D) {
    const Stencils<D> stencils(mesh_);
    const double tau = mesh_.setup.theta * mesh_.setup.dt;
    const FieldView before = mesh_.magnetic, after = centred_magnetic_;
    for_each_pack(subdomain_, mesh_.cells_round_nodes(), [=](Index i, int count) {
      const Vector curl = stencils.curl_at_centre(electric, i);
      const Vector old = sources ? load(before, i) : Vector{};
      unrolled<3>([&](int c) { store(after[c] + i, old[c] - tau * curl[c], count); });
    });
  });
}

// With sources, tau F(E). Without them, E - tau F(E). Both are zero where a wall holds E.
void Maxwell::evaluate(FieldView electric, bool sources, FieldView result) {
  const FieldView implicit = sources ? mesh_.implicit_current() : FieldView{};
  const FieldView weights = mesh_.electric_weight;
  if (smooth_) {
    smoother_.apply(electric, mesh_.acting_electric);
    respond(mesh_.acting_electric, implicit, weights, unsmoothed_);
    smoother_.apply(unsmoothed_, current_);
  } else {
    respond(electric, implicit, weights, current_);
  }
  faraday(electric, sources);
  with_dimensions(subdomain_.dimensions(), [&](auto D) {
    const Stencils<D> stencils(mesh_);
    const double tau = mesh_.setup.theta * mesh_.setup.dt;
    const FieldView magnetic = centred_magnetic_, current = current_;
    const FieldView conductance = mesh_.conductance, face_current = mesh_.face_current;
    for_each_pack(subdomain_, subdomain_.nodes(), [=](Index i, int count) {
      const Vector curl = stencils.curl_at_node(magnetic, i);
      unrolled<3>([&](int c) {
        const Pack weight = load(weights[c] + i), e = load(electric[c] + i);
        Pack rate = weight * curl[c] - four_pi * load(current[c] + i);
        if (conductance) rate -= load(conductance[c] + i) * e;
        if (conductance && sources) rate -= load(face_current[c] + i);
        const Pack value = sources ? tau * rate : e - tau * rate;
        store(result[c] + i, weight > 0 ? value : Pack{}, count);
      });
    });
  });
}

void Maxwell::apply(std::span<double> x, std::span<double> product) {
  evaluate(FieldView::over(x, subdomain_), false, FieldView::over(product, subdomain_));
}

void Maxwell::precondition(std::span<double> residual, std::span<double> correction) {
  preconditioner_.apply(FieldView::over(residual, subdomain_),
                        FieldView::over(correction, subdomain_));
}

void Maxwell::smoothed_copy(FieldView from, FieldView to) {
  if (smooth_) return smoother_.apply(from, to);
  for_each_pack(subdomain_, subdomain_.nodes(), [=](Index i, int count) {
    unrolled<3>([&](int c) { store(to[c] + i, load(from[c] + i), count); });
  });
}

void Maxwell::add(FieldView term, FieldView sum) const {
  for_each_pack(subdomain_, subdomain_.nodes(), [=](Index i, int count) {
    unrolled<3>([&](int c) { store(sum[c] + i, load(sum[c] + i) + load(term[c] + i), count); });
  });
}

Gmres::Report Maxwell::solve(bool smooth) {
  smooth_ = smooth;
  const FieldView external = mesh_.external_electric, implicit = mesh_.implicit_current();
  if (external) respond(external, implicit, {}, implicit);
  evaluate(mesh_.electric, true, right_side_);
  preconditioner_.prepare();
  const Gmres::Report report = gmres_.solve(*this, right_side_.values(), change_.values());

  const FieldView old = mesh_.electric, change = change_, centred = centred_;
  for_each_pack(subdomain_, subdomain_.nodes(), [=](Index i, int count) {
    unrolled<3>(
        [&](int c) { store(centred[c] + i, load(old[c] + i) + load(change[c] + i), count); });
  });
  mesh_.vector_ghosts.fill(centred_);
  smoothed_copy(centred_, mesh_.acting_electric);
  return report;
}

// The work of the external E, and what the faces' own fields and currents put in.
void Maxwell::account_for_drives(Ledger& ledger) {
  const FieldView centred = centred_, current = current_, weights = mesh_.electric_weight;
  const FieldView held = unsmoothed_, smoothed_held = change_;
  respond(mesh_.acting_electric, mesh_.implicit_current(), {}, current);
  faraday(centred, true);
  for_each_pack(subdomain_, subdomain_.nodes(), [=](Index i, int count) {
    unrolled<3>([&](int c) {
      store(held[c] + i, load(weights[c] + i) > 0 ? Pack{} : load(centred[c] + i), count);
    });
  });
  smoothed_copy(held, smoothed_held);
  const auto work = with_dimensions(subdomain_.dimensions(), [&](auto D) {
    const Stencils<D> stencils(mesh_);
    const FieldView external = mesh_.external_electric, magnetic = centred_magnetic_;
    const FieldView conductance = mesh_.conductance, face_current = mesh_.face_current;
    const double* volume = mesh_.volume[0];
    return sum_over<2>(subdomain_, subdomain_.nodes(), [=](Index i, int /*count*/) {
      const Vector j = load(current, i), e = load(centred, i);
      Pack leaving = dot(load(held, i), stencils.curl_at_node(magnetic, i));
      unrolled<3>([&](int c) {
        if (!conductance) return;
        const Pack on_face = load(conductance[c] + i) * e[c] + load(face_current[c] + i);
        leaving += load(weights[c] + i) > 0 ? load(volume + i) * e[c] * on_face : Pack{};
      });
      return std::array{external ? dot(j, load(external, i)) : Pack{},
                        dot(j, load(smoothed_held, i)) - leaving / four_pi};
    });
  });
  ledger[Ledger::external] = mesh_.setup.dt * work[0];
  ledger[Ledger::face_fields] = mesh_.setup.dt * work[1];
}

Ledger Maxwell::advance() {
  const Setup& setup = mesh_.setup;
  const double theta = setup.theta, dt = setup.dt;
  const FieldView electric = mesh_.electric, magnetic = mesh_.magnetic, centred = centred_;
  const FieldView change = change_, residual = FieldView::over(gmres_.residual(), subdomain_);
  const double* volume = mesh_.volume[0];
  const auto on_nodes = sum_over<2>(subdomain_, subdomain_.nodes(), [=](Index i, int count) {
    Vector step = load(change, i);
    unrolled<3>([&](int c) {
      step[c] /= theta;
      store(electric[c] + i, load(electric[c] + i) + step[c], count);
    });
    const Pack share = load(volume + i);
    return std::array{share * dot(step, step), share * dot(load(centred, i), load(residual, i))};
  });

  Ledger ledger;
  const FieldView external = mesh_.external_electric, acting = mesh_.acting_electric;
  if (external || mesh_.conductance || setup.any_face(&FaceRules::fields, FieldRule::inflow)) {
    account_for_drives(ledger);
  }
  if (external) add(external, acting);

  const auto on_cells = with_dimensions(subdomain_.dimensions(), [&](auto D) {
    const Stencils<D> stencils(mesh_);
    return sum_over<1>(subdomain_, subdomain_.cells(), [=](Index i, int count) {
      const Vector curl = stencils.curl_at_centre(centred, i);
      unrolled<3>(
          [&](int c) { store(magnetic[c] + i, load(magnetic[c] + i) - dt * curl[c], count); });
      return std::array{dt * dt * dot(curl, curl)};
    });
  });
  for (const FieldView field : {electric, magnetic, acting}) mesh_.vector_ghosts.fill(field);
  ledger[Ledger::theta] = -(theta - 0.5) * (on_nodes[0] + on_cells[0]) / four_pi;
  ledger[Ledger::residual] = -on_nodes[1] / (four_pi * theta);
  return ledger;
}

// B* = S (B^n - tau curl E^n) stands for S B^theta, so that E + u x B vanishes in a plasma that
// moves at u. With B^n that force lags behind E^theta, and without S its two parts do not cancel
// on the scale of the filter: either way waves grow on the energy of the flow. B does no work.
void Maxwell::update_acting_magnetic(bool smooth) {
  const bool centred = mesh_.setup.centred_b;
  if (centred) faraday(mesh_.electric, true);
  const FieldView acting = mesh_.acting_magnetic;
  const FieldView nodes = centred && smooth ? unsmoothed_ : acting;
  with_dimensions(subdomain_.dimensions(), [&](auto D) {
    const Stencils<D> stencils(mesh_);
    const FieldView centres = centred ? centred_magnetic_ : mesh_.magnetic;
    const FieldView weights = mesh_.magnetic_weight, held = mesh_.held_magnetic;
    for_each_pack(subdomain_, subdomain_.nodes(), [=](Index i, int count) {
      unrolled<3>([&](int c) {
        const Pack mean = load(weights[c] + i) * stencils.mean_at_node(centres[c], i);
        store(nodes[c] + i, mean + load(held[c] + i), count);
      });
    });
  });
  if (centred && smooth) smoother_.apply(nodes, acting, &Setup::holds_magnetic);
  if (const FieldView external = mesh_.external_magnetic) add(external, acting);
  mesh_.vector_ghosts.fill(acting);
}

}  // namespace alfven::pic
