// The fields and currents of one rank, and their advance. All places are local: the rank's mesh
// runs from 0, and includes its halos. Python decides what lies where, and fills in the media.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "models/full_wave/setup.hpp"
#include "models/full_wave/step/taps.hpp"
#include "models/full_wave/step/yee.hpp"
#include "parallel/communicator.hpp"

namespace alfven::full_wave {

// One component of a patch, for Python to look at.
struct View {
  void* first;
  bool single;
  Box box;
  std::array<Index, 3> stride;
};

// What goes in and comes out in some steps.
struct Signals {
  int steps;
  const double* waveforms;  // [step][for H, for E][signal of the source]
  const int* sample;        // [step]: the number of the sample at its end, or -1 for none
  const double* phasors;    // [sample][map][of H, of E][real, imaginary], or 0 to add nothing
  double* heard;            // [sample][signal of each receiver]
};

class Solver {
 public:
  static std::unique_ptr<Solver> create(Communicator comm, Setup setup);
  virtual ~Solver() = default;

  virtual std::map<std::string, View> views() = 0;

  // The metal and a source replace the earlier ones; receivers add up.
  virtual void set_metal(std::span<const Tap> taps) = 0;
  virtual void set_source(bool on_e, std::span<const Tap> taps, std::vector<double> weights,
                          int signals) = 0;
  virtual void add_receiver(std::span<const Tap> taps, std::vector<double> weights,
                            int signals) = 0;

  virtual void advance(const Signals& signals) = 0;
  virtual void clear() = 0;  // all but the media

  // The scheme's own energy on this rank, in units of eps0 / 2 times a cell's volume.
  virtual double energy() = 0;
  virtual std::map<std::string, double> seconds() const = 0;
};

}  // namespace alfven::full_wave
