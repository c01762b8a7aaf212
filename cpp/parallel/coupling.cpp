#include "parallel/coupling.hpp"

#include <algorithm>

namespace alfven {
namespace {

using Places = std::vector<std::pair<int, Index>>;

Places in_cell_list(std::span<const long> cells, const Subdomain& subdomain) {
  Places places;
  for (Index i = 0; i < std::ssize(cells); ++i) {
    places.emplace_back(subdomain.owner(subdomain.whole().point(cells[i])), i);
  }
  return places;
}

Places in_mesh(std::span<const std::int32_t> owners, const Subdomain& subdomain) {
  Places places;
  subdomain.cells().for_each([&](const Point& cell) {
    const int owner = owners[subdomain.whole().number(cell + subdomain.first())];
    if (owner >= 0) places.emplace_back(owner, subdomain.at(cell));
  });
  return places;
}

}  // namespace

// Places rise with the cells' global numbers at both ends, so the two agree on the order.
Coupling::End::End(Places ranks_and_places) {
  std::ranges::sort(ranks_and_places);
  for (const auto& [rank, place] : ranks_and_places) {
    if (peers.empty() || peers.back().first != rank) peers.emplace_back(rank, 0);
    ++peers.back().second;
    places.push_back(place);
  }
}

Coupling::Coupling(const Communicator& comm, std::span<const long> cells,
                   std::span<const std::int32_t> owners, const Subdomain& subdomain, bool has_box)
    : comm_(comm),
      cells_(in_cell_list(cells, subdomain)),
      mesh_(has_box ? in_mesh(owners, subdomain) : Places{}) {}

void Coupling::exchange(End& from, End& to, int components, const char* name) {
  to.buffer.resize(to.places.size() * components);
  const Traffic::InMpi timed;
  requests_.clear();
  double* place = to.buffer.data();
  for (const auto& [rank, count] : to.peers) {
    const int size = message_count(count * components);
    MPI_Irecv(place, size, MPI_DOUBLE, rank, 0, comm_.handle(), &requests_.emplace_back());
    place += size;
  }
  place = from.buffer.data();
  for (const auto& [rank, count] : from.peers) {
    const int size = message_count(count * components);
    if (rank != comm_.rank()) Traffic::count(name, size * sizeof(double));
    MPI_Isend(place, size, MPI_DOUBLE, rank, 0, comm_.handle(), &requests_.emplace_back());
    place += size;
  }
  MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
}

void Coupling::to_mesh(std::span<const double> values, int components, FieldView field) {
  cells_.buffer.clear();
  for (const Index cell : cells_.places) {
    const auto own = values.subspan(cell * components, components);
    cells_.buffer.insert(cells_.buffer.end(), own.begin(), own.end());
  }
  exchange(cells_, mesh_, components, "to mesh");
  const double* value = mesh_.buffer.data();
  for (const Index place : mesh_.places) {
    for (int c = 0; c < components; ++c) field[c][place] = *value++;
  }
}

void Coupling::from_mesh(FieldView field, int components, std::span<double> values) {
  mesh_.buffer.clear();
  for (const Index place : mesh_.places) {
    for (int c = 0; c < components; ++c) mesh_.buffer.push_back(field[c][place]);
  }
  exchange(mesh_, cells_, components, "from mesh");
  const double* value = cells_.buffer.data();
  for (const Index cell : cells_.places) {
    std::copy_n(value, components, &values[cell * components]);
    value += components;
  }
}

}  // namespace alfven
