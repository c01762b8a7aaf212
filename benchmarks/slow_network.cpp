// An emulated network, for LD_PRELOAD. Each rank has one link of ALFVEN_LINK_BYTES_PER_SECOND. The
// sender stamps a message with the time at which that link would have delivered it, and the wait
// for it does not end before then. The ranks must share a clock, and so a node.
#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <map>

namespace {

constexpr int stamp_tag_offset = 16384;

struct Message {
  bool sends;
  int peer, tag;
  MPI_Comm comm;
  double bytes;
};

std::map<MPI_Request, Message> messages;
double link_free_at = 0;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double bytes_in(int count, MPI_Datatype type) {
  int size = 0;
  PMPI_Type_size(type, &size);
  return static_cast<double>(count) * size;
}

double delivery_time(double bytes) {
  static const char* const setting = std::getenv("ALFVEN_LINK_BYTES_PER_SECOND");
  static const double rate = setting != nullptr ? std::strtod(setting, nullptr) : 1e300;
  link_free_at = std::max(link_free_at, now()) + bytes / rate;
  return link_free_at;
}

// Keeps MPI moving, as a real wait would.
void wait_until(double time, MPI_Comm comm) {
  for (int found = 0; now() < time;) {
    PMPI_Iprobe(MPI_ANY_SOURCE, stamp_tag_offset - 1, comm, &found, MPI_STATUS_IGNORE);
  }
}

}  // namespace

int MPI_Send_init(const void* buffer, int count, MPI_Datatype type, int peer, int tag,
                  MPI_Comm comm, MPI_Request* request) {
  const int status = PMPI_Send_init(buffer, count, type, peer, tag, comm, request);
  messages[*request] = {true, peer, tag + stamp_tag_offset, comm, bytes_in(count, type)};
  return status;
}

int MPI_Recv_init(void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                  MPI_Request* request) {
  const int status = PMPI_Recv_init(buffer, count, type, peer, tag, comm, request);
  messages[*request] = {false, peer, tag + stamp_tag_offset, comm, 0};
  return status;
}

int MPI_Startall(int count, MPI_Request requests[]) {
  for (int i = 0; i < count; ++i) {
    const Message& message = messages.at(requests[i]);
    if (!message.sends) continue;
    const double stamp = delivery_time(message.bytes);
    PMPI_Send(&stamp, 1, MPI_DOUBLE, message.peer, message.tag, message.comm);
  }
  return PMPI_Startall(count, requests);
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status statuses[]) {
  for (int i = 0; i < count; ++i) {
    const auto found = messages.find(requests[i]);
    if (found == messages.end() || found->second.sends) continue;
    const Message& message = found->second;
    double stamp = 0;
    PMPI_Recv(&stamp, 1, MPI_DOUBLE, message.peer, message.tag, message.comm, MPI_STATUS_IGNORE);
    wait_until(stamp, message.comm);
  }
  return PMPI_Waitall(count, requests, statuses);
}

int MPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm comm) {
  wait_until(delivery_time(bytes_in(count, type)), comm);
  return PMPI_Allreduce(in, out, count, type, operation, comm);
}
