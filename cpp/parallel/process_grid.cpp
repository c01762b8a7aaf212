#include "parallel/process_grid.hpp"

#include <stdexcept>

namespace alfven {

ProcessGrid::ProcessGrid(Communicator all, Axes axes)
    : all_(std::move(all)), axes_(std::move(axes)) {
  long ranks = 1;
  for (const auto& [name, size] : axes_) ranks *= size;
  if (ranks != all_.size()) throw std::invalid_argument("the process grid does not fit the ranks");
}

ProcessGrid::Place ProcessGrid::place(std::string_view axis) const {
  int stride = 1;
  for (const auto& [name, size] : axes_) {
    if (name == axis) return {size, stride, all_.rank() / stride % size};
    stride *= size;
  }
  throw std::invalid_argument("the process grid has no axis " + std::string(axis));
}

int ProcessGrid::neighbour(std::string_view axis, int distance) const {
  const auto [size, stride, coordinate] = place(axis);
  const int target = ((coordinate + distance) % size + size) % size;
  return all_.rank() + (target - coordinate) * stride;
}

Communicator ProcessGrid::along(std::initializer_list<std::string_view> axes) const {
  int origin = all_.rank();
  for (const std::string_view axis : axes) {
    const Place here = place(axis);
    origin -= here.coordinate * here.stride;
  }
  return all_.split(origin);
}

}  // namespace alfven
