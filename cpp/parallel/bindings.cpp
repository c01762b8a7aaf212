// Partitions, the counts and forecasts of messages, and a halo that tests can run without a model.

#include <stdexcept>

#include "core/python.hpp"
#include "parallel/forecast.hpp"
#include "parallel/halo.hpp"
#include "parallel/partition.hpp"
#include "parallel/zoltan.hpp"

namespace alfven {
namespace {

using Line = nb::ndarray<double, nb::ndim<1>, nb::c_contig>;

void exchange_ring(MPI_Fint handle, const std::vector<Line>& lines, int ghosts, bool reverse) {
  const Communicator comm = Communicator::from_handle(handle);
  const RankLine ring{comm.rank(), comm.size(), comm.rank()};
  const int below = ring.neighbour(-1), above = ring.neighbour(1);
  std::vector<double*> fields;
  Pattern pattern{"halo"};
  for (const Line& line : lines) {
    const int field = static_cast<int>(fields.size());
    const Index end = static_cast<Index>(line.size()) - ghosts;
    if (ghosts < 1 || end - ghosts < ghosts) {
      throw std::invalid_argument("a line must own at least as many points as it has ghosts");
    }
    fields.push_back(line.data());
    pattern.send(below, 0, {field, ghosts, ghosts});
    pattern.receive(above, 0, {field, end, ghosts});
    pattern.send(above, 1, {field, end - ghosts, ghosts});
    pattern.receive(below, 1, {field, 0, ghosts});
  }
  Halo halo(comm, pattern);
  reverse ? halo.start_sum(fields) : halo.start(fields);
  reverse ? halo.finish_sum(fields) : halo.finish(fields);
}

// The messages of the ranks from `first` on, as many as fit in bounded memory, and the next rank,
// which is 0 after the last.
std::pair<int, std::map<std::string_view, Forecast::Messages>> forecast(const StepPattern& step,
                                                                        int first) {
  constexpr Index most_rows = 1 << 21;
  Forecast all{{step.axes, std::max(first, 0)}};
  for (; all.grid.rank < all.grid.size() && all.rows < most_rows; ++all.grid.rank)
    step.forecast(all);
  return {all.grid.rank % all.grid.size(), std::move(all.by_name)};
}

template <class T>
auto column(std::vector<T> Forecast::Messages::* member) {
  return [member](Forecast::Messages& self) {
    return nb::ndarray<nb::numpy, T, nb::ndim<1>>((self.*member).data(), {(self.*member).size()});
  };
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
  nb::class_<Forecast::Messages>(m, "Messages")
      .def_prop_ro("source", column(&Forecast::Messages::source))
      .def_prop_ro("target", column(&Forecast::Messages::target))
      .def_prop_ro("number", column(&Forecast::Messages::number))
      .def_prop_ro("bytes", column(&Forecast::Messages::bytes))
      .def_ro("group", &Forecast::Messages::group)
      .def_ro("overlaps", &Forecast::Messages::overlaps)
      .def_ro("typical", &Forecast::Messages::typical);
  nb::class_<StepPattern>(m, "StepPattern").def("forecast", forecast, "first"_a);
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
