// Carries values between cells that are dealt out in any pattern and the same cells of a Cartesian
// mesh, whose boxes belong to the first ranks.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "parallel/communicator.hpp"
#include "parallel/subdomain.hpp"

namespace alfven {

class Coupling {
 public:
  // `cells` are this rank's, by rising global number. `owners` has -1 for cells that nobody holds.
  // A rank with no box of the mesh gives another's `subdomain`, and `has_box` false.
  Coupling(const Communicator& comm, std::span<const long> cells,
           std::span<const std::int32_t> owners, const Subdomain& subdomain, bool has_box);

  // `values` are [cell][component]. Collective.
  void to_mesh(std::span<const double> values, int components, FieldView field);
  void from_mesh(FieldView field, int components, std::span<double> values);

 private:
  // Places in a cell list or in the mesh, grouped by the rank at the other end.
  struct End {
    std::vector<Index> places;
    std::vector<std::pair<int, Index>> peers;  // rank and count
    std::vector<double> buffer;

    explicit End(std::vector<std::pair<int, Index>> ranks_and_places);
  };

  void exchange(End& from, End& to, int components, const char* name);

  const Communicator& comm_;
  End cells_, mesh_;
  std::vector<MPI_Request> requests_;
};

}  // namespace alfven
