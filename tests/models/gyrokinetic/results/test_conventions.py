"""Results in a deck's units, and in c_s / a."""

from math import sqrt

import numpy as np
from pytest import approx

from alfven.models.gyrokinetic.results.conventions import in_other_conventions, sound_units
from alfven.models.gyrokinetic.setup.geometry.equilibria import field_line
from alfven.models.protocol import Results

MODES = Results(
    {"ky": [0.3], "growth_rate": [0.2], "frequency": [-0.6], "converged": [True]}, [["ky"], ["0.3"]]
)
FLUXES = Results(
    {
        "heat_flux": [8.0],
        "heat_flux_error": [1.0],
        "particle_flux": [2.0],
        "heat_diffusivity": [1.0],
    },
    [["species"], ["ion"]],
)
HOT_ELECTRONS = {
    "geometry.kind": "circular",
    "geometry.epsilon": 0.6,
    "species[0].mass": 2.0,
    "plasma.adiabatic_temperature_ratio": 1 / 8,
    "units.minor_radius": 0.7,
}
"""c_s is 2 v0, and B_unit is 1.25 B0, so rho_s is 3.2 rho."""


def test_modes_are_given_in_the_sound_speed_and_its_gyroradius(load):
    results = in_other_conventions(load("cyclone_adiabatic", HOT_ELECTRONS), MODES)
    assert results.values["ky_rho_s"] == approx([0.3 * 3.2])
    assert results.values["growth_rate_cs_over_a"] == approx([0.2 * 0.7 / 2])
    assert results.values["frequency_cs_over_a"] == approx([-0.6 * 0.7 / 2])
    assert results.table[0][2] == "growth rate (c_s/a)"
    assert results.table[1] == ["0.3", "0.96", "0.07", "-0.21"]


def test_fluxes_are_given_across_r_in_gyro_bohm_units(load):
    values = in_other_conventions(load("cyclone_adiabatic", HOT_ELECTRONS), FLUXES).values
    unit = 2 * (3.2 / 0.7) ** 2
    assert values["particle_flux_gyrobohm_a"] == approx([2 / 1.25 / unit])
    assert values["heat_flux_gyrobohm_a"] == approx([8 / 1.25 / (8 * unit)])
    assert values["heat_flux_error_gyrobohm_a"] == approx([1 / 1.25 / (8 * unit)])
    assert values["heat_diffusivity_gyrobohm_a"] == approx([1 / 1.25**2 / (3.2**2 * 2 / 0.7)])


def test_without_a_minor_radius_the_major_one_stands_in_and_no_column_repeats(load):
    results = in_other_conventions(load("cyclone_adiabatic"), MODES)
    assert results.values["growth_rate_cs_over_R"] == approx([0.2])
    assert "growth_rate_cs_over_a" not in results.values
    assert results.table == MODES.table


def test_adiabatic_ions_have_a_sound_speed_only_if_theirs_is_the_unit_of_mass(load):
    electrons = {"species[0].charge": -1.0, "species[0].mass": 1 / 3600}
    assert sound_units(load("cyclone_adiabatic", electrons))["growth_rate"].factor == approx(1)
    assert not sound_units(load("cyclone_adiabatic", electrons | {"species[0].mass": 1.0}))


def test_an_equilibrium_file_gives_the_minor_radius(load):
    case = load("iter-core-stability")
    sound_speed = sqrt(1 / (case.plasma.adiabatic_temperature_ratio * case.species[0].mass))
    rate = in_other_conventions(case, MODES).values["growth_rate_cs_over_a"]
    assert rate == approx([0.2 * 2.0 / 6.2 / sound_speed], rel=0.05)


def test_a_decks_results_have_its_sign(load):
    factors = dict.fromkeys(("particle_flux", "heat_flux", "heat_diffusivity"), 1.0)
    deck = {"code": "GS2", "ky": 2.0, "rate": 0.25, "ion_direction": 1, **factors}
    results = in_other_conventions(load("cyclone_adiabatic", {"units.deck": deck}), MODES)
    found = [results.values[f"{name}_deck"][0] for name in ("ky", "growth_rate", "frequency")]
    assert found == approx([0.6, 0.05, 0.15])
    assert results.table[0][1:] == ["ky (GS2)", "growth rate (GS2)", "frequency (GS2)"]


def test_the_units_of_the_axis_give_the_same_physical_mode(load):
    """k_perp rho_s at the local field, the transit frequency and |grad T| are physical."""
    invariants = []
    for units in (None, "axis"):
        geometry = {"kind": "file", "file": "iter-single-null.geqdsk", "psi_n": 0.5, "units": units}
        case = load("cyclone_adiabatic", {"geometry": {k: v for k, v in geometry.items() if v}})
        line, unit = field_line(case, np.array([0, 2 * np.pi])), sound_units(case)
        k_perp_rho = sqrt(line.gyy[0]) / line.b[0] / unit["ky"].factor
        transit = unit["growth_rate"].factor / (line.b[0] * line.jacobian[0])
        gradient = unit["heat_flux"].factor / unit["heat_diffusivity"].factor / sqrt(line.gxx[0])
        invariants.append((k_perp_rho, transit, gradient / unit["growth_rate"].factor))
    assert invariants[0] == approx(invariants[1])
