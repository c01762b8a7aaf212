// Partitions and the count of messages; and halos, so that they can be checked apart from any
// model.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <stdexcept>

#include "parallel/halo.hpp"
#include "parallel/partition.hpp"
#include "parallel/process_grid.hpp"
#include "parallel/zoltan.hpp"

namespace alfven {
namespace {

namespace nb = nanobind;
using Line = nb::ndarray<double, nb::ndim<1>, nb::c_contig>;

void exchange_ring(MPI_Fint handle, const std::vector<Line>& lines, int ghosts, bool reverse) {
  Communicator comm = Communicator::from_handle(handle);
  const int size = comm.size();
  const ProcessGrid ring(std::move(comm), {{"x", size}});
  std::vector<double*> fields;
  for (const Line& line : lines) {
    if (ghosts < 1 || std::cmp_less(line.size(), 3 * ghosts)) {
      throw std::invalid_argument("a line must own at least as many points as it has ghosts");
    }
    fields.push_back(line.data());
  }
  // An offset below zero counts from the end.
  const auto strips = [&](Index offset) {
    std::vector<Strip> all;
    all.reserve(lines.size());
    for (int field = 0; field < std::ssize(lines); ++field) {
      all.push_back(
          {field, offset < 0 ? offset + static_cast<Index>(lines[field].size()) : offset, ghosts});
    }
    return all;
  };
  const int below = ring.neighbour("x", -1), above = ring.neighbour("x", 1);
  Halo halo(ring.all(), {{below, 0, strips(ghosts)}, {above, 1, strips(Index{-2} * ghosts)}},
            {{above, 0, strips(-ghosts)}, {below, 1, strips(0)}});
  reverse ? halo.start_sum(fields) : halo.start(fields);
  reverse ? halo.finish_sum(fields) : halo.finish(fields);
}

}  // namespace

void bind_parallel(nb::module_& m) {
  m.def("weighted_partition", [](const std::vector<long>& weights, int parts) {
    if (parts < 1) throw std::invalid_argument("there must be at least one part");
    return weighted_partition(weights, parts);
  });
  m.def("balanced_partition",
        [](const nb::ndarray<const long, nb::ndim<1>, nb::c_contig>& before, int parts) {
          if (parts < 1 || before.size() == 0) throw std::invalid_argument("nothing to split");
          return balanced_partition({before.data(), before.size()}, parts);
        });
  nb::class_<CellGraph>(m, "CellGraph")
      .def(nb::init<int, std::vector<long>, std::vector<double>, std::vector<double>,
                    std::vector<long>, std::vector<long>, std::vector<long>>());
  m.def("traffic", [] { return std::pair(Traffic::own().sent, Traffic::own().seconds); });
  m.def("count_message", [](const std::string& name, std::size_t bytes, double seconds) {
    Traffic::count(name, bytes);
    Traffic::own().seconds += seconds;
  });
  m.def("has_zoltan", has_zoltan);
  m.def("zoltan_partition",
        [](MPI_Fint handle, const std::string& method, CellGraph& graph, double tolerance) {
          return zoltan_partition(Communicator::from_handle(handle), method, graph, tolerance);
        });
  m.def("exchange_ring", exchange_ring,
        "Fills the ghosts of periodic lines that are split over ranks, or in reverse adds them to "
        "the points that they stand for.");
}

}  // namespace alfven
