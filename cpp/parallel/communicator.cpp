#include "parallel/communicator.hpp"

#include <climits>
#include <stdexcept>
#include <utility>

#include "core/threads.hpp"

namespace alfven {

bool mpi_has_ended() {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended != 0;
}

int largest_tag() {
  int* tag = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&tag), &found);
  return found != 0 ? *tag : 32767;
}

int message_count(std::size_t doubles) {
  if (doubles > INT_MAX) throw std::length_error("a message exceeds 16 GiB; use more ranks");
  return static_cast<int>(doubles);
}

Communicator::Communicator(MPI_Comm handle, bool owned) : handle_(handle), owned_(owned) {
  // mpi4py makes errors return, and no call here could recover from one.
  MPI_Comm_set_errhandler(handle_, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(handle_, &rank_);
  MPI_Comm_size(handle_, &size_);
}

Communicator Communicator::from_handle(MPI_Fint handle) {
  MPI_Comm duplicate = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_Comm_f2c(handle), &duplicate);
  return Communicator(duplicate);
}

Communicator Communicator::borrowed(MPI_Fint handle) {
  return Communicator(MPI_Comm_f2c(handle), false);
}

Communicator::Communicator(Communicator&& other) noexcept
    : handle_(std::exchange(other.handle_, MPI_COMM_NULL)),
      owned_(other.owned_),
      rank_(other.rank_),
      size_(other.size_) {}

Communicator::~Communicator() {
  if (owned_ && handle_ != MPI_COMM_NULL && !mpi_has_ended()) MPI_Comm_free(&handle_);
}

Communicator Communicator::split(int colour) const {
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(handle_, colour, rank_, &part);
  return Communicator(part);
}

void Communicator::reduce(std::span<double> values, MPI_Op operation, const char* name) const {
  if (size_ == 1) return;
  const Traffic::InMpi timed;
  Traffic::count(name, values.size_bytes());
  MPI_Allreduce(MPI_IN_PLACE, values.data(), message_count(values.size()), MPI_DOUBLE, operation,
                handle_);
}

void Communicator::all_gather(float* values, std::span<const int> starts,
                              std::span<const int> sizes) const {
  MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, values, sizes.data(), starts.data(), MPI_FLOAT,
                 handle_);
}

void Communicator::progress() const {
  if (size_ == 1 || !on_master_thread()) return;
  constexpr int unused_tag = 32767;  // a probe that finds a message may return without progress
  const Traffic::InMpi timed;
  int found = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, unused_tag, handle_, &found, MPI_STATUS_IGNORE);
}

}  // namespace alfven
