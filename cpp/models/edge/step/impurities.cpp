#include "models/edge/step/impurities.hpp"

#include <algorithm>
#include <utility>

#include "core/array.hpp"

namespace alfven::edge {

Impurities::Impurities(Balance& balance, State& state, std::shared_ptr<const Fill> fill)
    : balance_(balance),
      state_(state),
      problem_(balance.problem),
      mesh_(balance.mesh),
      first_(2 * problem_.hydrogens),
      before_(state.n),
      predicted_(state.u),
      response_(state.u),
      leaving_(balance.species * sides, mesh_.cell_count()),
      loss_(state.n),
      source_(state.n),
      returning_(balance.elements, mesh_.cell_count()),
      fill_(std::move(fill)),
      factors_(balance.species) {}

void Impurities::predict(double dt, double damping) {
  balance_.find_coefficients(state_);
  before_ = state_.n;
  predicted_ = state_.u;
  parallel_for(balance_.species - first_, [&](Index task) {
    const int s = first_ + task;
    balance_.move_particles(state_, s);
    if (problem_.species[s].charge > 0) accelerate(s, dt, damping);
  });
  parallel_for(balance_.species - first_, [&](Index task) {
    const int s = first_ + task;
    std::ranges::copy(predicted_[s], state_.u[s].begin());
    assemble(s, dt);
  });
}

void Impurities::accelerate(int s, double dt, double damping) {
  constexpr int sweeps = 12;
  thread_local Stiffness stiffness;
  balance_.push(state_, s, &stiffness);

  const int faces = mesh_.x_faces;
  double* coupling = thread_scratch<double, Impurities>(Index{3} * faces);
  double *change = coupling + faces, *pulled = change + faces;
  std::fill_n(coupling, 3 * faces, 0);
  for (const auto& link : stiffness.links) {
    coupling[link.a] += link.to_a;
    coupling[link.b] += link.to_b;
  }
  const ConstValues n = state_.n[s];
  const double m = problem_.elements[problem_.species[s].element].mass();
  for (int f = 0; f < faces; ++f) {
    const Face& face = mesh_.faces[f];
    if (!face.interior()) continue;
    const double mass = m * face.between(n) * mesh_.volume(face);
    const double joules = electron_volt * face.between(state_.t[ions]);
    const double transit = std::sqrt(joules / m) / face.parallel_distance();
    const double own = stiffness.local[f] + mass / dt + damping * (coupling[f] + mass * transit);
    response_[s][f] =
        face.parallel_area() * joules * n[face.low] * n[face.high] / (face.between(n) * own);
    stiffness.local[f] = 1 / (own + coupling[f]);
  }
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (int f = 0; f < faces; ++f) {
      const double force = balance_.force[s][f] + std::exchange(pulled[f], 0);
      change[f] = mesh_.faces[f].interior() ? force * stiffness.local[f] : 0;
    }
    for (const auto& link : stiffness.links) {
      pulled[link.a] += link.to_a * change[link.b];
      pulled[link.b] += link.to_b * change[link.a];
    }
  }
  for (int f = 0; f < faces; ++f) predicted_[s][f] += change[f];
}

void Impurities::assemble(int s, double dt) {
  const int e = problem_.species[s].element;
  const Element& element = problem_.elements[e];
  const ConstValues n = before_[s];
  for (int c = 0; c < mesh_.cell_count(); ++c) {
    const double volume = mesh_.cells[c].volume;
    loss_[s][c] = volume * (1 / dt + balance_.frequency(ionisation, s, c) +
                            balance_.frequency(recombination, s, c));
    source_[s][c] = volume * n[c] / dt + (s == element.first ? problem_.atom_source[e][c] : 0) +
                    (s == element.last() ? problem_.ion_source[e][c] : 0);
  }
  for (int f = 0; f < mesh_.face_count(); ++f) {
    const Face& face = mesh_.faces[f];
    Crossing across = balance_.crossing(state_, s, f);
    if (f < mesh_.x_faces && face.interior() && s > element.first) {
      const double flow = face.parallel_area() * response_[s][f] * face.upwind(n, state_.u[s][f]);
      across.from_low += flow / n[face.low];
      across.from_high += flow / n[face.high];
    }
    const int low_side = s * sides + (f < mesh_.x_faces ? west : south);
    if (face.low >= 0) loss_[s][face.low] += leaving_[low_side + 1][face.low] = across.from_low;
    if (face.high >= 0) {
      loss_[s][face.high] += leaving_[low_side][face.high] = across.from_high;
      source_[s][face.high] += across.given;
    }
  }
}

// loss n - (what leaves the neighbours for this cell) = source. The loss exceeds what leaves, so
// the matrix is singular only if the plasma is not finite, which the step then reports.
void Impurities::factorise(Factors& factors, ConstValues loss, const Rows& leaving,
                           int first_side) const {
  factors.factorise([&, cells = mesh_.cell_count()](int k, double* entry) {
    const int side = k / cells - 1, c = k % cells;
    if (side < 0) {
      *entry += loss[c];
    } else if (mesh_.faces[mesh_.cells[c].faces[side]].interior()) {
      *entry -= leaving[first_side + side][c];
    }
  });
}

void Impurities::factorise_states(const std::vector<int>& species) {
  parallel_for(std::ssize(species), [&](Index task) {
    const int s = species[task];
    factorise(factors_[s] ? *factors_[s] : factors_[s].emplace(fill_, 1), loss_[s], leaving_,
              s * sides);
  });
}

double Impurities::ions_leaving(int e, int side, int c) const {
  double sum = 0;
  for (int s = problem_.elements[e].first + 1; s <= problem_.elements[e].last(); ++s) {
    sum += leaving_[s * sides + side][c] * state_.n[s][c];
  }
  return sum;
}

void Impurities::recycle() {
  for_blocks(mesh_.cell_count(), [&](int first, int end) {
    for (int e = problem_.hydrogens; e < balance_.elements; ++e) {
      for (int c = first; c < end; ++c) {
        returning_[e][c] = 0;
        for (int side = 0; side < sides; ++side) {
          const double share = problem_.recycling[e][mesh_.cells[c].faces[side]];
          if (share > 0) returning_[e][c] += share * ions_leaving(e, side, c);
        }
      }
    }
  });
}

void Impurities::ionise(int e) {
  const Element& element = problem_.elements[e];
  const int first = element.first, states = element.nuclear_charge + 1, cells = mesh_.cell_count();
  double* gains = thread_scratch<double, Element>(Index{states} * cells);
  for_blocks(cells, [&](int from, int end) {
    for (int z = 0; z < states; ++z) {
      const int s = first + z;
      for (int c = from; c < end; ++c) {
        double gain = source_[s][c];
        for (int side = 0; side < sides; ++side) {
          const int f = mesh_.cells[c].faces[side];
          const Face& face = mesh_.faces[f];
          if (face.interior()) {
            const int other = side % 2 == 0 ? face.low : face.high;
            gain += leaving_[s * sides + (side ^ 1)][other] * state_.n[s][other];
          } else if (z > 0) {
            gains[c] += problem_.recycling[e][f] * leaving_[s * sides + side][c] * state_.n[s][c];
          }
        }
        gains[z * cells + c] = gain;
      }
    }
  });
  // A pivot is kept as a sum of positive terms, since the reactions may dwarf all other losses.
  for_blocks(cells, [&](int from, int end) {
    double* pivots = thread_scratch<double, Impurities>(states);
    for (int c = from; c < end; ++c) {
      const double volume = mesh_.cells[c].volume;
      const auto up = [&](int z) { return volume * balance_.frequency(ionisation, first + z, c); };
      const auto down = [&](int z) {
        return volume * balance_.frequency(recombination, first + z, c);
      };
      double leak = 0;
      for (int z = 0; z < states; ++z) {
        const double own =
            std::max(loss_[first + z][c] - up(z) - down(z), 1e-14 * loss_[first + z][c]);
        leak = own + (z > 0 ? down(z) * leak / pivots[z - 1] : 0);
        pivots[z] = leak + up(z);
        if (z > 0) gains[z * cells + c] += up(z - 1) * gains[(z - 1) * cells + c] / pivots[z - 1];
      }
      for (int z = states - 1; z >= 0; --z) {
        const double above = z + 1 < states ? down(z + 1) * state_.n[first + z + 1][c] : 0;
        state_.n[first + z][c] = (gains[z * cells + c] + above) / pivots[z];
      }
    }
  });
}

void Impurities::sweep(const std::vector<std::pair<int, int>>& runs) {
  parallel_for(std::ssize(runs), [&](Index task) {
    for (int s = runs[task].first; s < runs[task].second; ++s) {
      const int e = problem_.species[s].element;
      const Element& element = problem_.elements[e];
      for (int c = 0; c < mesh_.cell_count(); ++c) {
        const auto from = [&](Process process, int other) {
          return mesh_.cells[c].volume * balance_.frequency(process, other, c) * state_.n[other][c];
        };
        state_.n[s][c] = source_[s][c] +
                         (s > element.first ? from(ionisation, s - 1) : returning_[e][c]) +
                         (s < element.last() ? from(recombination, s + 1) : 0);
      }
      factors_[s].value().solve(state_.n[s], state_.n[s]);
    }
  });
}

void Impurities::solve_totals(double dt, double share) {
  const int hydrogens = problem_.hydrogens, count = balance_.elements - hydrogens;
  const int cells = mesh_.cell_count();
  Rows leaving(count * sides, cells), loss(count, cells), factor(count, cells);
  for_blocks(cells, [&](int first, int end) {
    for (int i = 0; i < count; ++i) {
      const Element& element = problem_.elements[hydrogens + i];
      // The atoms come last, since only the ions are recycled.
      for (int s = element.last(); s >= element.first; --s) {
        const ConstValues n = state_.n[s];
        for (int side = 0; side < sides; ++side) {
          const Values sum = leaving[i * sides + side];
          for (int c = first; s == element.first && c < end; ++c) {
            sum[c] *= 1 - problem_.recycling[hydrogens + i][mesh_.cells[c].faces[side]];
          }
          for (int c = first; c < end; ++c) sum[c] += leaving_[s * sides + side][c] * n[c];
        }
        for (int c = first; c < end; ++c) {
          loss[i][c] += n[c];
          factor[i][c] += source_[s][c];
        }
      }
      for (int c = first; c < end; ++c) {
        loss[i][c] *= mesh_.cells[c].volume / dt;
        for (int side = 0; side < sides; ++side) loss[i][c] += leaving[i * sides + side][c];
      }
    }
  });
  parallel_for(count, [&](Index i) {
    Factors factors(fill_, 1);
    factorise(factors, loss[i], leaving, i * sides);
    factors.solve(factor[i], factor[i]);
  });
  parallel_for(balance_.species - first_, [&](Index task) {
    const int s = first_ + task;
    const ConstValues found = factor[problem_.species[s].element - hydrogens];
    for (int c = 0; c < cells; ++c) state_.n[s][c] *= 1 + share * (found[c] - 1);
  });
}

void Impurities::correct() {
  parallel_for(balance_.species - first_, [&](Index task) {
    const int s = first_ + task;
    for (int f = 0; f < mesh_.x_faces && problem_.species[s].charge > 0; ++f) {
      const Face& face = mesh_.faces[f];
      if (!face.interior()) continue;
      const double low = state_.n[s][face.low] / before_[s][face.low];
      const double high = state_.n[s][face.high] / before_[s][face.high];
      state_.u[s][f] += response_[s][f] * 2 * (low - high) / (low + high);
    }
  });
}

}  // namespace alfven::edge
