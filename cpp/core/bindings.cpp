// Facts about the build, control of the threads, timers, random numbers, and the transform for its
// tests.
#include <mpi.h>
#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <complex>
#include <stdexcept>
#include <string>
#include <vector>

#include "build_config.hpp"
#include "core/fft.hpp"
#include "core/python.hpp"
#include "core/random.hpp"
#include "core/timers.hpp"
#include "parallel/process_grid.hpp"

namespace alfven {
namespace {

// The name and version of the linked MPI, without the pages of detail that follow them.
std::string mpi_library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  std::string name(text.data());
  name = name.substr(0, name.find_first_of(",\n"));
  std::ranges::replace(name, '\t', ' ');
  const auto spaces = std::ranges::unique(name, [](char a, char b) { return a == ' ' && b == a; });
  name.erase(spaces.begin(), spaces.end());
  return name;
}

nanobind::typed<nanobind::dict, nanobind::str, nanobind::any> build_info() {
  nanobind::dict info;
  info["compiler"] = ALFVEN_COMPILER;
  info["vector_width"] = lanes;
  info["flags"] = ALFVEN_FLAGS;
  info["commit"] = ALFVEN_COMMIT;
  info["mpi"] = mpi_library();
  return info;
}

void set_threads(int count) {
  if (count < 1) throw std::invalid_argument("the number of threads must be at least 1");
  omp_set_num_threads(count);
}

// Ends the calling thread's idle team. The next parallel region starts a new one.
void release_threads() { omp_pause_resource_all(omp_pause_soft); }

std::vector<int> thread_cores() {
  std::vector<int> cores(omp_get_max_threads(), -1);
#pragma omp parallel
  cores[omp_get_thread_num()] = sched_getcpu();
  return cores;
}

// Runs in the last lane of the vector transform.
std::vector<std::complex<double>> fft(std::vector<std::complex<double>> values, int sign) {
  const Fft plan(static_cast<int>(values.size()));
  std::vector<ComplexPack> scratch(plan.scratch_size());
  const auto load = [&](int i) {
    return (Pack{} + 1.0) * Complex{values[i].real(), values[i].imag()};
  };
  const auto store = [&](int i, const ComplexPack& value) {
    values[i] = {value.re[lanes - 1], value.im[lanes - 1]};
  };
  sign > 0 ? plan.transform<1>(load, store, scratch.data())
           : plan.transform<-1>(load, store, scratch.data());
  return values;
}

// values[place][index] are the first deviates of that place's and index's stream.
void fill_random(const nanobind::ndarray<double, nanobind::ndim<3>, nanobind::c_contig>& values,
                 std::uint64_t key, const nanobind::ndarray<const long, nanobind::ndim<1>>& places,
                 bool normal) {
  if (values.shape(0) != places.size()) throw std::invalid_argument("each row needs a place");
  parallel_for(static_cast<Index>(places.size()), [&](Index row) {
    for (std::uint32_t index = 0; index < values.shape(1); ++index) {
      RandomStream random(key, places(row), index);
      for (std::size_t i = 0; i < values.shape(2); ++i) {
        values(row, index, i) = normal ? random.normal() : random.uniform();
      }
    }
  });
}

}  // namespace

void bind_core(nanobind::module_& m) {
  m.attr("lanes") = lanes;
  bind_setup<Extent>(m, "Extent");
  m.def("build_info", build_info, "Compiler, vector width in doubles, flags, commit and MPI.");
  m.def("set_threads", set_threads);
  m.def("release_threads", release_threads);
  m.def("max_threads", [] { return omp_get_max_threads(); });
  m.def("thread_cores", thread_cores, "The core that each thread is on at this moment.");
  m.def("fft", fft, "sum_j values[j] exp(sign 2 pi i j k / n).");
  m.def("philox", philox, "The random words of a counter and a key.");
  m.def("fill_random", fill_random,
        "Uniform or normal deviates that depend only on their indices.");
  nanobind::class_<Timers>(m, "Timers").def("seconds", &Timers::seconds);
}

}  // namespace alfven
