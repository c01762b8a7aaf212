#include "models/full_wave/simulation.hpp"

#include "models/full_wave/step/stepper.hpp"

namespace alfven::full_wave {

std::unique_ptr<Solver> Solver::create(Communicator comm, Setup setup) {
  const auto make = setup.single ? create_stepper<float> : create_stepper<double>;
  return make(std::move(comm), std::move(setup));
}

}  // namespace alfven::full_wave
