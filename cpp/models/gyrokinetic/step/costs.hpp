// What the linear terms say of themselves before anything is allocated: the step that they allow,
// and their operations.
#pragma once

#include <limits>
#include <string>

#include "models/gyrokinetic/setup.hpp"

namespace alfven::gyrokinetic {

// The limits on the time step of one ky.
struct StepLimit {
  // The longest adaptive step that each term allows by itself, at a Courant number of 1.
  double step = std::numeric_limits<double>::infinity();
  double safe = step;  // any step up to this is stable, with all terms together
  double of_ions = std::numeric_limits<double>::infinity();  // likewise, for the ions by themselves
  // The largest frequency that is certain to occur, with its term and its species, or -1 for all.
  double frequency = 0;
  std::string term;
  int species = -1;
};

// The limits of each ky, in a tube that is whole along all other axes.
std::vector<StepLimit> step_limits(const Tube& tube);

// The linear terms' operations for one complex value and stage, as the mean over the species.
double linear_operations(const Tube& tube);

}  // namespace alfven::gyrokinetic
