#include "models/hybrid_vlasov/pattern.hpp"

#include "core/python.hpp"
#include "models/hybrid_vlasov/step/mesh.hpp"
#include "models/hybrid_vlasov/step/pencils.hpp"

namespace alfven::hybrid_vlasov {
namespace {

Pattern distributions() { return {"cells", {"translation"}}; }

// The offset 0, and then those up to `depth` that reach 2 along one axis at most.
std::vector<Point> stencil(const Space& space, int depth) {
  std::vector<Point> offsets{{}};
  space.offsets(depth).for_each([&](const Point& offset) {
    const auto far = std::ranges::count_if(offset, [](int step) { return std::abs(step) == 2; });
    if (far < 2 && offset != Point{}) offsets.push_back(offset);
  });
  return offsets;
}

}  // namespace

std::vector<long> Reads::of(const Space& space, const Cell& cell) const {
  if (cell.kind != kind) return {};
  std::vector<long> numbers{cell.number};
  for (const Point& offset : std::span(offsets).subspan(1)) {
    const long number = pick(space, space.neighbour(cell.number, offset));
    if (number >= 0) numbers.push_back(number);
  }
  return numbers;
}

CellPattern Reads::pattern(const Space& space) const {
  std::vector<long> remote;
  for (const Cell& cell : space.cells) {
    std::ranges::copy_if(of(space, cell), std::back_inserter(remote),
                         [&](long number) { return !space.owns(number); });
  }
  return {named, std::move(remote), space.owners};
}

Reads round_body(const Space& space) {
  return {distributions(), body, stencil(space, 1),
          [](const Space& all, long n) { return all.is_plasma(n) ? n : -1; }};
}

Reads neighbours_content(const Space& space) {
  return {{"content", {"adjustment"}}, plasma, stencil(space, 1), [](const Space& all, long n) {
            return all.owners[n] >= 0 ? n : -1;
          }};
}

Reads wave_stencil(const Space& space) {
  return {distributions(), plasma, stencil(space, 2),
          [](const Space& all, long n) { return long{all.stand_ins[n]}; }};
}

CellPattern pencil_ends(const Space& space, std::span<const Pencil> pencils) {
  std::vector<long> remote;
  for (const Pencil& pencil : pencils) {
    for (const Pencil::Beyond& cell : pencil.beyond) {
      if (!space.owns(cell.number)) remote.push_back(cell.number);
    }
  }
  return {distributions(), std::move(remote), space.owners};
}

Subdomain field_box(const Point& cells, Subdomain::Cuts cuts, int rank) {
  const auto depth = [&](int axis) { return cells[axis] > 1 ? 2 : 0; };
  return {{depth(0), depth(1), depth(2)}, std::move(cuts), {true, true, true}, rank, false};
}

Pattern field_halo(const Subdomain& box) { return ghost_pattern({"field halo"}, box, 3); }

Pattern moment_halo(const Subdomain& box) {
  return ghost_pattern({"moment halo"}, box, 2 * sources);
}

// Both ends list the cells by rising global number.
Pattern cells_to_mesh(const char* name, const Space& space, const Subdomain& box, int components) {
  Pattern pattern{name};
  for (Index i = 0; i < std::ssize(space.cells); ++i) {
    const int peer = box.owner(space.whole.point(space.cells[i].number));
    pattern.send(peer, 0, {0, i * components, components});
  }
  if (space.rank >= box.ranks()) return pattern;
  box.cells().for_each([&](const Point& cell) {
    const int peer = space.owners[space.whole.number(cell + box.first())];
    if (peer >= 0) pattern.receive(peer, 0, {1, box.at(cell), 1, {components, box.field_size()}});
  });
  return pattern;
}

namespace {

// Of one population: what a typical cell holds, and whether the body mixes with the plasma.
struct Load {
  double blocks, content_words;
  bool mixes;
};

void forecast_cells(Space& space, bool translate, bool leveque, std::span<const Load> loads,
                    Forecast& to) {
  std::vector<CellPattern> sweeps;
  if (translate && leveque) sweeps.push_back(wave_stencil(space).pattern(space));
  for (int axis = 0; axis < 3 && translate && !leveque; ++axis) {
    if (space.whole.high[axis] > 1) {
      sweeps.push_back(pencil_ends(space, cut_into_pencils(space, axis)));
    }
  }
  const CellPattern mixing = round_body(space).pattern(space);
  const CellPattern content = neighbours_content(space).pattern(space);
  for (const auto& [blocks, content_words, mixes] : loads) {
    const double bytes = blocks * Distribution::bytes_per_block;
    for (const CellPattern& sweep : sweeps) sweep.forecast(1, bytes, to);
    mixing.forecast(mixes ? 2 : 0, bytes, to);
    content.forecast(1, content_words * sizeof(ContentWord), to);
  }
}

void forecast_fields(const Space& space, Subdomain& box, Forecast& to) {
  if (const int rank = space.rank, boxes = box.ranks(); rank < boxes) {
    box.move_to(rank);
    to.add(moment_halo(box));
    to.add(field_halo(box));
    to.add({"subcycle limit"}, rank, (rank + 1) % boxes, 1, sizeof(double)).group = boxes;
  }
  to.add(cells_to_mesh("to mesh", space, box, 2 * sources));
  to.add(cells_to_mesh("from mesh", space, box, force_components).reversed());
}

template <class T>
using ByCell = nanobind::ndarray<const T, nanobind::ndim<1>, nanobind::c_contig>;

StepPattern step_pattern(const Point& cells, const ByCell<std::uint8_t>& kinds,
                         const ByCell<std::int32_t>& stand_ins, const ByCell<std::int32_t>& owners,
                         int ranks, const Subdomain::Cuts& cuts, bool translate, bool leveque,
                         const std::vector<Load>& loads) {
  const auto copy = [](const auto& all) {
    return std::vector(all.data(), all.data() + all.size());
  };
  Space space{{{}, cells}, copy(kinds), copy(stand_ins), copy(owners), 0, {}};
  std::vector<std::vector<long>> owned(ranks);
  for (long number = 0; number < space.whole.size(); ++number) {
    if (space.owners.at(number) >= 0) owned.at(space.owners[number]).push_back(number);
  }
  // A Space cannot be copied, as std::function would require.
  auto forecast = [=, shared = std::make_shared<Space>(std::move(space)),
                   box = field_box(cells, cuts, 0)](Forecast& to) mutable {
    Space& own = *shared;
    own.rank = to.grid.rank;
    own.cells.clear();
    for (const long n : owned[own.rank]) own.cells.push_back({n, Kind{own.kinds[n]}, {}});
    forecast_cells(own, translate, leveque, loads, to);
    forecast_fields(own, box, to);
    // The failures, the rates that limit the step, the budgets and the ledger.
    const int budgets = Budget::entries * static_cast<int>(loads.size());
    for (const int values : {4, 5, budgets, int{Ledger::entries}}) to.reduce("reduction", values);
  };
  return {{{"cells", ranks}}, std::move(forecast)};
}

}  // namespace

void bind_pattern(nanobind::module_& m) {
  using nanobind::literals::operator""_a;
  nanobind::class_<Load>(m, "Load").def(nanobind::init<double, double, bool>(), "blocks"_a,
                                        "content_words"_a, "mixes"_a);
  m.def("step_pattern", step_pattern, "cells"_a, "kinds"_a, "stand_ins"_a, "owners"_a, "ranks"_a,
        "cuts"_a, "translate"_a, "leveque"_a, "loads"_a,
        "The messages of a step, with one fill of each halo of the fields and one subcycle.");
}

}  // namespace alfven::hybrid_vlasov
