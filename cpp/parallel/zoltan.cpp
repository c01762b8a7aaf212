#include "parallel/zoltan.hpp"

#include <algorithm>
#include <stdexcept>

#include "build_config.hpp"

#if ALFVEN_HAS_ZOLTAN
#include <zoltan.h>
#endif

namespace alfven {

bool has_zoltan() { return ALFVEN_HAS_ZOLTAN != 0; }

#if ALFVEN_HAS_ZOLTAN
namespace {

const CellGraph& graph_of(void* data, int* error) {
  *error = ZOLTAN_OK;
  return *static_cast<CellGraph*>(data);
}

// Zoltan asks for all cells at once, in the order in which they were listed.
void describe(Zoltan_Struct* zoltan, CellGraph& graph) {
  using Ids = ZOLTAN_ID_PTR;
  Zoltan_Set_Num_Obj_Fn(
      zoltan,
      [](void* data, int* error) { return static_cast<int>(graph_of(data, error).numbers.size()); },
      &graph);
  Zoltan_Set_Obj_List_Fn(
      zoltan,
      [](void* data, int, int, Ids global, Ids local, int, float* weights, int* error) {
        const CellGraph& cells = graph_of(data, error);
        std::ranges::copy(cells.numbers, global);
        std::ranges::copy(cells.weights, weights);
        for (std::size_t i = 0; i < cells.numbers.size(); ++i) local[i] = i;
      },
      &graph);
  Zoltan_Set_Num_Geom_Fn(
      zoltan, [](void* data, int* error) { return graph_of(data, error).dimensions; }, &graph);
  Zoltan_Set_Geom_Multi_Fn(
      zoltan,
      [](void* data, int, int, int, Ids, Ids, int, double* coordinates, int* error) {
        std::ranges::copy(graph_of(data, error).coordinates, coordinates);
      },
      &graph);
  Zoltan_Set_Num_Edges_Multi_Fn(
      zoltan,
      [](void* data, int, int, int, Ids, Ids, int* degrees, int* error) {
        std::ranges::copy(graph_of(data, error).degrees, degrees);
      },
      &graph);
  Zoltan_Set_Edge_List_Multi_Fn(
      zoltan,
      [](void* data, int, int, int, Ids, Ids, int*, Ids neighbours, int* owners, int, float*,
         int* error) {
        std::ranges::copy(graph_of(data, error).neighbours, neighbours);
        std::ranges::copy(graph_of(data, error).neighbour_owners, owners);
      },
      &graph);
}

}  // namespace

std::vector<int> zoltan_partition(const Communicator& comm, const std::string& method,
                                  CellGraph& graph, double tolerance) {
  float version = 0;
  Zoltan_Initialize(0, nullptr, &version);
  Zoltan_Struct* zoltan = Zoltan_Create(comm.handle());
  // The seed is set anew each time, so that a restart makes the same choices.
  for (const auto& [name, value] : std::initializer_list<std::pair<const char*, std::string>>{
           {"DEBUG_LEVEL", "0"},
           {"LB_METHOD", method},
           {"LB_APPROACH", "PARTITION"},
           {"OBJ_WEIGHT_DIM", "1"},
           {"RETURN_LISTS", "EXPORT"},
           {"GRAPH_PACKAGE", "PHG"},
           {"PHG_EDGE_SIZE_THRESHOLD", "1"},
           {"SEED", "123456789"},
           {"IMBALANCE_TOL", std::to_string(1 + tolerance)}}) {
    Zoltan_Set_Param(zoltan, name, value.c_str());
  }
  describe(zoltan, graph);

  struct Moves {
    int count = 0;
    ZOLTAN_ID_PTR global = nullptr, local = nullptr;
    int *ranks = nullptr, *parts = nullptr;
  } in, out;
  int changed = 0, global_size = 0, local_size = 0;
  const int status = Zoltan_LB_Partition(zoltan, &changed, &global_size, &local_size, &in.count,
                                         &in.global, &in.local, &in.ranks, &in.parts, &out.count,
                                         &out.global, &out.local, &out.ranks, &out.parts);
  std::vector<int> owners(graph.numbers.size(), comm.rank());
  for (int i = 0; i < out.count; ++i) owners[out.local[i]] = out.ranks[i];
  for (Moves* moves : {&in, &out})
    Zoltan_LB_Free_Part(&moves->global, &moves->local, &moves->ranks, &moves->parts);
  Zoltan_Destroy(&zoltan);
  if (status != ZOLTAN_OK && status != ZOLTAN_WARN) throw std::runtime_error("Zoltan failed");
  return owners;
}
#else
std::vector<int> zoltan_partition(const Communicator& /*comm*/, const std::string& /*method*/,
                                  CellGraph& /*graph*/, double /*tolerance*/) {
  throw std::logic_error("this build has no Zoltan");
}
#endif

}  // namespace alfven
