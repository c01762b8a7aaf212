#include "parallel/cell_halo.hpp"

#include <algorithm>
#include <stdexcept>

#include "parallel/all_to_all.hpp"

namespace alfven {
namespace {

constexpr int size_tag = 1, first_cell_tag = 2;

}  // namespace

CellPattern::CellPattern(Pattern named, std::vector<long> cells,
                         std::span<const std::int32_t> owners)
    : named(std::move(named)), wanted(std::move(cells)) {
  std::ranges::sort(wanted, {}, [&](long cell) { return std::pair(owners[cell], cell); });
  wanted.erase(std::ranges::unique(wanted).begin(), wanted.end());
  for (Index first = 0, end = 0; first < std::ssize(wanted); first = end) {
    while (end < std::ssize(wanted) && owners[wanted[end]] == owners[wanted[first]]) ++end;
    sizes.receive(owners[wanted[first]], size_tag, {0, first, end - first});
  }
}

void CellPattern::forecast(double times, double bytes, Forecast& to) const {
  for (const Message& from : sizes.receives) {
    const auto cells = static_cast<double>(from.values);
    to.add(sizes, from.peer, to.grid.rank, times, cells * sizeof(double));
    to.add(named, from.peer, to.grid.rank, times * cells, bytes).typical = true;
  }
}

CellHalo::CellHalo(const Communicator& comm, CellPattern pattern) : pattern_(std::move(pattern)) {
  const auto add_transfers = [&](bool sends, int peer, Index count) {
    if (count > largest_tag() - first_cell_tag) {
      throw std::length_error("two ranks share more cells than MPI has tags; use more ranks");
    }
    for (int i = 0; i < count; ++i) transfers_.push_back({sends, peer, first_cell_tag + i, {}});
  };
  std::vector<int> counts(comm.size());
  for (const Message& from : pattern_.sizes.receives) {
    add_transfers(false, from.peer, from.values);
    counts[from.peer] = static_cast<int>(from.values);
  }
  std::tie(offered_, counts) = all_to_all(comm, pattern_.wanted, counts, MPI_LONG);
  for (int peer = 0; peer < comm.size(); ++peer) {
    if (counts[peer] == 0) continue;
    pattern_.sizes.send(peer, size_tag, {0, std::ssize(transfers_), counts[peer]});
    add_transfers(true, peer, counts[peer]);
  }
  const int receives = static_cast<int>(wanted().size());
  for (int i = 0; i < receives; ++i) copies_.emplace_back(wanted()[i], i);
  for (int i = 0; i < std::ssize(offered_); ++i) sends_.emplace_back(offered_[i], receives + i);
  std::ranges::sort(copies_);
  std::ranges::sort(sends_);
  sizes_.resize(transfers_.size());
  size_exchange_ = Exchange(comm, pattern_.sizes, {sizes_.data()});
}

int CellHalo::copy_of(long cell) const {
  return std::ranges::lower_bound(copies_, std::pair(cell, 0))->second;
}

void CellHalo::add_sends_of(long cell, std::vector<int>& transfers) const {
  auto send = std::ranges::lower_bound(sends_, std::pair(cell, 0));
  for (; send != sends_.end() && send->first == cell; ++send) transfers.push_back(send->second);
}

void CellHalo::run(TaskGraph& graph, const std::function<Bytes(long)>& outgoing,
                   const std::function<Bytes(int, std::size_t)>& room, TaskGraph::Needs needs,
                   const TaskGraph::Task& task) {
  const int receives = static_cast<int>(wanted().size());
  for (int i = receives; i < std::ssize(transfers_); ++i) {
    transfers_[i].bytes = outgoing(offered_[i - receives]);
    sizes_[i] = static_cast<double>(transfers_[i].bytes.size());
    Traffic::count(pattern_.named.name, transfers_[i].bytes.size());
  }
  graph.communicate([&] {
    size_exchange_.start();
    size_exchange_.finish();
    for (int i = 0; i < receives; ++i) transfers_[i].bytes = room(i, std::size_t(sizes_[i]));
  });
  graph.run(transfers_, std::ssize(needs), needs, task);
}

}  // namespace alfven
