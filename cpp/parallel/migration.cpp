#include "parallel/migration.hpp"

#include <algorithm>

#include "core/threads.hpp"
#include "parallel/all_to_all.hpp"

namespace alfven {
namespace {

constexpr int tag = 8191;  // beyond those of the halos

}  // namespace

Migration::Migration(const Communicator& comm, const Pattern& pattern)
    : comm_(comm), name_(pattern.name) {
  for (const Message& message : pattern.sends) {
    if (message.peer != comm.rank()) neighbours_.push_back({message.peer, {}, {}});
  }
}

void Migration::add(int rank, std::span<const double> values) {
  if (values.empty()) return;
  const auto found = std::ranges::find(neighbours_, rank, &Neighbour::rank);
  std::vector<double>& to =
      started_ || found == neighbours_.end() ? strays_[rank] : found->outgoing;
  to.insert(to.end(), values.begin(), values.end());
}

void Migration::start() {
  started_ = true;
  for (Neighbour& neighbour : neighbours_) {
    const Traffic::InMpi timed;
    Traffic::count(name_, neighbour.outgoing.size() * sizeof(double));
    MPI_Isend(neighbour.outgoing.data(), message_count(neighbour.outgoing.size()), MPI_DOUBLE,
              neighbour.rank, tag, comm_.handle(), &requests_.emplace_back());
    neighbour.awaited = true;
  }
}

void Migration::receive(Neighbour& from, MPI_Message message, const MPI_Status& status) {
  int count = 0;
  MPI_Get_count(&status, MPI_DOUBLE, &count);
  from.incoming.resize(count);
  from.awaited = false;
  MPI_Imrecv(from.incoming.data(), count, MPI_DOUBLE, &message, &requests_.emplace_back());
}

void Migration::progress() {
  if (comm_.size() == 1 || !on_master_thread()) return;
  const Traffic::InMpi timed;
  for (Neighbour& neighbour : neighbours_) {
    if (!neighbour.awaited) continue;
    int found = 0;
    MPI_Message message{};
    MPI_Status status;
    MPI_Improbe(neighbour.rank, tag, comm_.handle(), &found, &message, &status);
    if (found != 0) receive(neighbour, message, status);
  }
  comm_.progress();
}

std::span<const double> Migration::finish() {
  arrived_.clear();
  started_ = false;
  if (comm_.size() == 1) return arrived_;
  const Traffic::InMpi timed;
  while (std::ranges::any_of(neighbours_, &Neighbour::awaited)) progress();
  MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  requests_.clear();
  for (Neighbour& neighbour : neighbours_) {
    arrived_.insert(arrived_.end(), neighbour.incoming.begin(), neighbour.incoming.end());
    neighbour.outgoing.clear();
  }
  exchange_strays();
  return arrived_;
}

void Migration::release_buffers() {
  for (Neighbour& neighbour : neighbours_) neighbour = {neighbour.rank, {}, {}};
  arrived_ = std::vector<double>();
}

void Migration::exchange_strays() {
  double any = static_cast<double>(strays_.size());
  comm_.max({&any, 1});
  if (any == 0) return;
  std::vector<int> sizes(comm_.size());
  std::vector<double> values;
  for (const auto& [rank, part] : strays_) {
    Traffic::count("strays", part.size() * sizeof(double));
    sizes[rank] = message_count(part.size());
    values.insert(values.end(), part.begin(), part.end());
  }
  strays_.clear();
  const std::vector<double> received = all_to_all(comm_, values, sizes, MPI_DOUBLE).first;
  arrived_.insert(arrived_.end(), received.begin(), received.end());
}

}  // namespace alfven
