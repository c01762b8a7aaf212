// Facts about the build, and control of the threads.
#include <mpi.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <experimental/simd>
#include <stdexcept>
#include <string>
#include <vector>

#include "build_config.hpp"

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

nanobind::dict build_info() {
  nanobind::dict info;
  info["compiler"] = ALFVEN_COMPILER;
  info["vector_width"] = std::experimental::native_simd<double>::size();
  info["flags"] = ALFVEN_FLAGS;
  info["commit"] = ALFVEN_COMMIT;
  info["mpi"] = mpi_library();
  return info;
}

void set_threads(int count) {
  if (count < 1) throw std::invalid_argument("the number of threads must be at least 1");
  omp_set_num_threads(count);
}

std::vector<int> thread_cores() {
  std::vector<int> cores(omp_get_max_threads(), -1);
#pragma omp parallel
  cores[omp_get_thread_num()] = sched_getcpu();
  return cores;
}

}  // namespace

void bind_core(nanobind::module_& m) {
  m.def("build_info", build_info, "Compiler, vector width in doubles, flags, commit and MPI.");
  m.def("set_threads", set_threads);
  m.def("max_threads", [] { return omp_get_max_threads(); });
  m.def("thread_cores", thread_cores, "The core that each thread is on at this moment.");
}

}  // namespace alfven
