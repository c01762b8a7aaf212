"""Physical constants in SI units, from CODATA 2022.

They have the names and values of `scipy.constants`, which takes 50 ms to import.
"""

c = speed_of_light = 299792458.0
e = eV = elementary_charge = 1.602176634e-19  # noqa: N816
Boltzmann = 1.380649e-23
mu_0 = 1.25663706127e-6
epsilon_0 = 8.8541878188e-12
m_e = 9.1093837139e-31
m_p = 1.67262192595e-27
