#include "parallel/cell_halo.hpp"

#include <algorithm>
#include <stdexcept>

#include "parallel/all_to_all.hpp"

namespace alfven {
namespace {

constexpr int size_tag = 1, first_cell_tag = 2;

int largest_tag() {
  int* tag = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&tag), &found);
  return found != 0 ? *tag : 32767;
}

}  // namespace

CellHalo::CellHalo(const Communicator& comm, std::vector<long> wanted,
                   std::span<const std::int32_t> owners, const char* name)
    : comm_(comm), name_(name), wanted_(std::move(wanted)) {
  std::ranges::sort(wanted_, {}, [&](long cell) { return std::pair(owners[cell], cell); });
  wanted_.erase(std::ranges::unique(wanted_).begin(), wanted_.end());
  std::vector<int> from(comm.size()), to(comm.size());
  for (const long cell : wanted_) ++from[owners[cell]];
  MPI_Alltoall(from.data(), 1, MPI_INT, to.data(), 1, MPI_INT, comm.handle());
  offered_ = all_to_all(comm, wanted_, from, MPI_LONG);

  for (const bool sends : {false, true}) {
    for (int rank = 0; rank < comm.size(); ++rank) {
      const int count = sends ? to[rank] : from[rank];
      if (count > largest_tag() - first_cell_tag) {
        throw std::length_error("two ranks share more cells than MPI has tags; use more ranks");
      }
      if (count > 0) peers_.push_back({rank, static_cast<int>(transfers_.size()), count});
      for (int i = 0; i < count; ++i) transfers_.push_back({sends, rank, first_cell_tag + i, {}});
    }
  }
  const int receives = static_cast<int>(wanted_.size());
  for (int i = 0; i < receives; ++i) copies_.emplace_back(wanted_[i], i);
  for (int i = 0; i < std::ssize(offered_); ++i) sends_.emplace_back(offered_[i], receives + i);
  std::ranges::sort(copies_);
  std::ranges::sort(sends_);
  sizes_.resize(transfers_.size());
  requests_.resize(peers_.size());
}

int CellHalo::copy_of(long cell) const {
  return std::ranges::lower_bound(copies_, std::pair(cell, 0))->second;
}

void CellHalo::add_sends_of(long cell, std::vector<int>& transfers) const {
  auto send = std::ranges::lower_bound(sends_, std::pair(cell, 0));
  for (; send != sends_.end() && send->first == cell; ++send) transfers.push_back(send->second);
}

std::span<const Transfer> CellHalo::transfers(const std::function<Bytes(long)>& outgoing,
                                              const std::function<Bytes(int, std::size_t)>& room) {
  const int receives = static_cast<int>(wanted_.size());
  for (int i = receives; i < std::ssize(transfers_); ++i) {
    transfers_[i].bytes = outgoing(offered_[i - receives]);
    sizes_[i] = transfers_[i].bytes.size();
    Traffic::count(name_, sizes_[i]);
  }
  if (peers_.empty()) return transfers_;
  const Traffic::InMpi timed;
  MPI_Request* request = requests_.data();
  for (const auto& [rank, first, count] : peers_) {
    if (first < receives) {
      MPI_Irecv(&sizes_[first], count, MPI_UNSIGNED_LONG, rank, size_tag, comm_.handle(),
                request++);
    } else {
      Traffic::count("sizes", count * sizeof(sizes_[0]));
      MPI_Isend(&sizes_[first], count, MPI_UNSIGNED_LONG, rank, size_tag, comm_.handle(),
                request++);
    }
  }
  MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  for (int i = 0; i < receives; ++i) transfers_[i].bytes = room(i, sizes_[i]);
  return transfers_;
}

}  // namespace alfven
