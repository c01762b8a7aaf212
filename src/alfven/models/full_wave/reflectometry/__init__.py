"""From received signals to phases, delays, Doppler spectra and density profiles."""
