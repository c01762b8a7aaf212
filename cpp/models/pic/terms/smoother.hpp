// S: passes of the filter (w, 1 - 2 w, w) along each axis. Beyond a wall a component is its mirror
// image, turned about the wall's value if the wall holds it. That keeps S symmetric.
#pragma once

#include "models/pic/step/mesh.hpp"

namespace alfven::pic {

class Smoother {
 public:
  explicit Smoother(Mesh& mesh)
      : mesh_(mesh), between_(mesh.subdomain, mesh.setup.smoothing_passes > 1 ? 3 : 0) {}

  // Whether the wall across an axis, on a side, holds a component.
  using Holds = bool (Setup::*)(int, int, int) const;

  // Fills the ghosts of `from`, and not those of `to`.
  void apply(FieldView from, FieldView to, Holds holds = &Setup::holds_electric);

 private:
  void pass(FieldView from, FieldView to, Holds holds);

  Mesh& mesh_;
  Field between_;
};

}  // namespace alfven::pic
