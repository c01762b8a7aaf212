// Physical constants in SI units, from CODATA 2022.
#pragma once

namespace alfven {

inline constexpr double mu0 = 1.25663706127e-6, epsilon0 = 8.8541878188e-12;
inline constexpr double elementary_charge = 1.602176634e-19, electron_volt = elementary_charge;
inline constexpr double boltzmann = 1.380649e-23;
inline constexpr double electron_mass = 9.1093837139e-31, proton_mass = 1.67262192595e-27;

}  // namespace alfven
