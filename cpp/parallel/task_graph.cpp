#include "parallel/task_graph.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

namespace alfven {

void TaskGraph::start(Share& share, std::span<const Transfer> transfers) {
  const Traffic::InMpi timed;
  for (Index i = share.first; i < share.first + share.count; ++i) {
    const auto& [sends, peer, tag, bytes] = transfers[i];
    const int count = message_count(bytes.size());
    if (sends) {
      MPI_Isend(bytes.data(), count, MPI_BYTE, peer, tag, comm_.handle(), &requests_[i]);
    } else {
      MPI_Irecv(bytes.data(), count, MPI_BYTE, peer, tag, comm_.handle(), &requests_[i]);
    }
  }
  share.pending = share.count;
}

void TaskGraph::progress() {
  Share& share = shares_[omp_get_thread_num()];
  if (share.pending == 0) return;
  const Timers::Scope scope(timers_, waiting_phase_);
  const Traffic::InMpi timed;
  int count = 0;
  int* completed = &completed_[share.first];
  MPI_Testsome(static_cast<int>(share.count), &requests_[share.first], &count, completed,
               MPI_STATUSES_IGNORE);
  for (int i = 0; i < count; ++i) {
    std::atomic_ref(through_[share.first + completed[i]]).store(1, std::memory_order_release);
  }
  share.pending -= count;
}

void TaskGraph::idle() {
  if (shares_[omp_get_thread_num()].pending > 0) return progress();
  const Timers::Scope scope(timers_, waiting_phase_);
  std::this_thread::yield();
}

bool TaskGraph::is_ready(const std::vector<int>& needs) {
  const auto is_through = [&](int transfer) {
    return std::atomic_ref(through_[transfer]).load(std::memory_order_acquire) != 0;
  };
  return std::ranges::all_of(needs, is_through);
}

// Each thread passes over the tasks that are left, again and again, and takes those that are ready.
void TaskGraph::work(Needs needs, const Task& task) {
  const Index thread = omp_get_thread_num(), threads = omp_get_num_threads();
  const Index stride = options_.dynamic ? 1 : threads;
  for (Index first = options_.dynamic ? 0 : thread; first < std::ssize(order_);) {
    Index first_left = std::ssize(order_);
    for (Index place = first; place < std::ssize(order_); place += stride) {
      const Index number = order_[place];
      const std::atomic_ref taken(taken_[number]);
      if (taken.load(std::memory_order_relaxed) != 0) continue;
      if (!needs.empty() && !is_ready(needs[number])) {
        first_left = std::min(first_left, place);
      } else if (taken.exchange(1, std::memory_order_relaxed) == 0) {
        meter_.count([&] { task(number); });
        progress();
      }
    }
    first = first_left;
    if (first < std::ssize(order_)) idle();
  }
}

void TaskGraph::run(std::span<const Transfer> transfers, Index tasks, Needs needs,
                    const Task& task) {
  const Index count = std::ssize(transfers);
  requests_.resize(count);
  completed_.resize(count);
  through_.assign(count, 0);
  taken_.assign(tasks, 0);
  shares_.assign(omp_get_max_threads(), {});
  order_.clear();
  for (const bool waits : {false, true}) {
    for (Index i = 0; i < tasks; ++i) {
      if ((!needs.empty() && !needs[i].empty()) == waits) order_.push_back(i);
    }
  }
#pragma omp parallel if (tasks > 1 || count > 0)
  {
    [[maybe_unused]] const FlushToZero flush;
    const Index thread = omp_get_thread_num();
    const Index talkers = options_.multiple ? omp_get_num_threads() : 1;
    Share& share = shares_[thread];
    if (thread < talkers && count > 0) {
      share.first = count * thread / talkers;
      share.count = count * (thread + 1) / talkers - share.first;
      timers_.time(waiting_phase_, [&] { start(share, transfers); });
    }
    if (!options_.overlap) {
      while (share.pending > 0) progress();
#pragma omp barrier
    }
    work(needs, task);
    while (share.pending > 0) progress();
  }
}

}  // namespace alfven
