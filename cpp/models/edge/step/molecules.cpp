// Kinetic hydrogen's neutral density counts nuclei, of which a frozen share is in molecules. So
// each of its frequencies is a blend of the atoms' and the molecules', at the present ne and Te.
#include "models/edge/step/balance.hpp"

namespace alfven::edge {

// `rates` has the coefficients of the species at this ne and Te, and is then overwritten.
void Balance::find_molecule_rates(int c, double density, double te, double* rates) {
  const int count = problem.hydrogens * 2 * processes;
  for (int k = 0; k < count; ++k) without_molecules_[k][c] = density * rates[k];
  problem.molecule_rates.evaluate(density, te, 2 * problem.hydrogens, rates);
  for (int k = 0; k < count; ++k) of_molecules_[k][c] = density * rates[k];
}

void Balance::blend_molecules(const State& state, int c) {
  static_assert(molecule_processes == 2 * processes);
  double converted = 0;
  for (int h = 0; h < problem.hydrogens; ++h) {
    const int row = h * molecule_processes;
    const double share = problem.molecular[h][c];
    const auto blend = [&](double of_atoms, MoleculeProcess process) {
      return (1 - share) * of_atoms + share * of_molecules_[row + process][c];
    };
    frequencies[ionisation][2 * h][c] = blend(without_molecules_[row + ionisation][c], ionising);
    frequencies[radiation][2 * h][c] = blend(without_molecules_[row + radiation][c], radiating);
    charge_exchange[h][c] = blend(charge_exchange[h][c], exchanging) + blend(0, scattering) / 3;
    dissociation[h][c] = blend(0, breaking);
    converted += blend(0, recombining) * state.n[2 * h][c];
  }
  for (int h = 0; h < problem.hydrogens; ++h) {
    const int row = (2 * h + 1) * processes;
    frequencies[recombination][2 * h + 1][c] =
        without_molecules_[row + recombination][c] + converted / sum[hydrogen][c];
  }
}

}  // namespace alfven::edge
