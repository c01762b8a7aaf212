// The tables of a tube that depend on k_perp. Flow shear changes them in every step.
#pragma once

#include "models/gyrokinetic/setup.hpp"

namespace alfven::gyrokinetic {

// Fills those of `tube` for its present kx. Collective over the ranks that split its velocities and
// species.
void tabulate_responses(Tube& tube, const Communicator& velocities);

}  // namespace alfven::gyrokinetic
