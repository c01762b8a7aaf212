// The halo on NumPy arrays, so that it can be checked apart from any model.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/vector.h>

#include <stdexcept>

#include "parallel/halo.hpp"
#include "parallel/process_grid.hpp"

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
  m.def("exchange_ring", exchange_ring,
        "Fills the ghosts of periodic lines that are split over ranks, or in reverse adds them to "
        "the points that they stand for.");
}

}  // namespace alfven
