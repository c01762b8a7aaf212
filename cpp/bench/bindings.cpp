#include <algorithm>

#include "bench/bench.hpp"
#include "core/python.hpp"

namespace alfven::bench {

void bind(nanobind::module_& m) {
  m.def("stream", stream);
  m.def("load_latency", load_latency);
  m.def("peak_rate", peak_rate);
  m.def("transform_rate", transform_rate);
  m.def("thread_overheads", thread_overheads);
  m.def("array_reduction", array_reduction);
  m.def(
      "ping_pong",
      [](MPI_Fint pair, const std::vector<Index>& sizes) {
        const Communicator comm = Communicator::from_handle(pair);
        std::vector<double> seconds(sizes.size());
        std::ranges::transform(sizes, seconds.begin(),
                               [&](Index size) { return ping_pong(comm, 1 - comm.rank(), size); });
        return seconds;
      },
      "Between the two ranks of a communicator, for messages of so many doubles.");
}

}  // namespace alfven::bench
