"""One table is one plasma in every model, and a slip of the unit is refused in each."""

from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from pytest import approx
from scipy import constants

import alfven
from alfven.case.profile import InUnits, ProfileFile
from alfven.case.validate import keys_of
from alfven.driver.cost import estimate
from alfven.errors import InputError
from alfven.models.edge.setup.core_values import core_density, core_temperature
from alfven.models.full_wave.setup.plasma.background import Coordinates, Plasma
from alfven.models.gyrokinetic.setup.from_file import references
from alfven.models.gyrokinetic.setup.geometry.file_surface import file_surface
from alfven.models.hybrid_vlasov.setup.sampling import Cells
from alfven.models.registry import all_models
from alfven.tokamak import RadialProfile

CASES = Path(__file__).with_name("cases")
VLASOV, WAVE = CASES / "hybrid-vlasov.toml", CASES / "full-wave.toml"
PEAK = "populations[0].peaks[0]"
CORE = {"core.electron_power": None}


@pytest.fixture
def columns(tmp_path):
    """The profiles `ne` and `Te` of a file with this text."""

    def write(text):
        (path := tmp_path / "profiles.csv").write_text(text)
        return ({"file": str(path), "variable": name} for name in ("ne", "Te"))

    return write


def lacks_units(annotation):
    parts = get_args(annotation)
    if any(isinstance(part, InUnits) for part in parts):
        return False
    return annotation is ProfileFile or any(map(lacks_units, parts))


def test_every_profile_declares_its_units():
    fields = [(model.name, *pair) for model in all_models() for pair in keys_of(model.schema)]
    assert not [(m, key) for m, key, field in fields if lacks_units(field.rebuild_annotation())]


def test_the_fusion_models_see_the_same_density_and_temperature(columns):
    ne, te = columns("psi_n,R [m],ne_1e19,Te [keV]\n0,1.7,5,3\n0.5,2,3,1.6\n1,2.2,1,0.2\n")
    keys = {"species[0].density_profile": ne, "species[0].temperature_profile": te}
    case = alfven.load("iter-core-stability", keys | {"geometry.psi_n": 0.25})
    assert references(case, file_surface(case.geometry.file, None, 0.25)) == approx((4e19, 2.3))

    keys = {"species[0].core_density": ne, "core.electron_temperature": te} | CORE
    case = alfven.load("single-null-divertor", keys | {"single_null.core": 0.9})
    assert core_density(case, 0) == approx(1.4e19)
    assert core_temperature(case, "electron_temperature") == approx(480)

    plasma = Plasma(alfven.load("ec-heating", {"plasma.density": ne, "plasma.temperature": te}))
    place = np.array([0.05, 0.1]), np.zeros(()), np.zeros(())
    psi_n = Coordinates(plasma, place)["psi_n"]
    assert plasma(*place).density == approx(5e19 - 4e19 * psi_n)
    assert plasma(*place).temperature == approx(3000 - 2800 * psi_n)


def test_full_wave_interpolates_any_label_as_the_radial_models_do(columns):
    ne, _ = columns("rho_tor,ne\n0,8e18\n0.5,7e18\n0.8,6e18\n0.9,1e18\n1,0\n")
    plasma = Plasma(alfven.load("ec-heating", {"plasma.density": ne}))
    place = np.linspace(0.03, 0.1, 20), np.zeros(()), np.zeros(())
    radial = RadialProfile(Path(ne["file"]), plasma.equilibrium)
    assert np.array_equal(plasma(*place).density, radial(Coordinates(plasma, place)["psi_n"]))


def test_hybrid_vlasov_takes_the_units_of_space_physics(columns):
    ne, te = columns("x [km],ne [cm^-3],Te [keV]\n0,1,0.04\n1800,7,0.04\n")
    case = alfven.load(VLASOV, {f"{PEAK}.density": ne, f"{PEAK}.temperature": [te] * 3})
    density, *_, temperature = Cells(case, np.array([[2, 0, 0]])).peaks(0)[0, 0]
    assert (density, temperature) == approx((3.5e6, 40 * constants.e / constants.k))


def test_a_normalised_model_refuses_a_length_in_metres(columns):
    ne, _ = columns("x [m],ne\n0,1\n100,1\n")
    with pytest.raises(InputError, match="x is in d_i"):
        alfven.load(CASES / "pic.toml", {"species[0].density": ne})


def test_a_table_in_ev_is_told_from_kev_by_its_core(columns):
    _, te = columns("psi_n,Te\n0,3000\n0.9,9\n1,5\n")
    keys = {"species[0].temperature_profile": te, "geometry.psi_n": 0.9}
    with pytest.raises(InputError, match=r"is 3e\+03 keV at its peak.* in eV"):
        alfven.load("iter-core-stability", keys)


SLIPS = [
    (
        "iter-core-stability",
        {"species[0].temperature_profile": "19e3 * (1 - psi_n)^9"},
        "keV",
        "eV",
    ),
    (
        "iter-core-stability",
        {"species[0].temperature_profile": 140.0, "geometry.psi_n": 0.97},
        "keV",
        "eV",
    ),
    ("iter-core-stability", {"species[0].density_profile": "1e14 * (1 - psi_n)"}, "m^-3", "cm^-3"),
    ("single-null-divertor", CORE | {"core.electron_temperature": 0.15}, "eV", "keV"),
    ("single-null-divertor", CORE | {"core.electron_temperature": 1.6e6}, "eV", "K"),
    ("single-null-divertor", {"species[0].core_density": 3e13}, "m^-3", "cm^-3"),
    ("single-null-divertor", {"species[0].core_density": "3 * psi_n"}, "m^-3", "1e19 m^-3"),
    ("ec-heating", {"plasma.temperature": "2 * (1 - psi_n) + 0.02"}, "eV", "keV"),
    ("ec-heating", {"plasma.density": "0.8 * (1 - psi_n)"}, "m^-3", "1e19 m^-3"),
    (WAVE, {"plasma.density": "2e15 * x"}, "m^-3", "cm^-3"),
    (VLASOV, {f"{PEAK}.density": 5.0}, "m^-3", "cm^-3"),
    (VLASOV, {f"{PEAK}.temperature": 43.0}, "K", "eV"),
    (VLASOV, {"ohm.electrons": {"temperature": 10.0, "density": 1e6}}, "K", "eV"),
    (VLASOV, {"ohm.electrons": {"temperature": 1e5, "density": 1.0}}, "m^-3", "cm^-3"),
    (VLASOV, {"background.bz": 4.0}, "T", "nT"),
]


@pytest.mark.parametrize(("case", "keys", "unit", "suspect"), SLIPS)
def test_a_value_that_no_such_plasma_has_is_refused_with_its_unit(case, keys, unit, suspect):
    with pytest.raises(InputError) as refusal:
        estimate(alfven.load(case, keys))
    assert f"This key is in {unit}:" in str(refusal.value)
    assert suspect in str(refusal.value).partition("are the numbers in")[2]


def test_cold_and_thin_plasmas_are_not_refused(columns):
    _, te = columns("psi_n,Te [eV]\n0,5\n1,2\n")
    slow = {f"populations[0].velocity.v{axis}": [-8e3, 8e3] for axis in "xyz"}
    scaled = dict.fromkeys(slow, (-2.0, 2.0)) | {"populations[0].sparse.threshold": 1e-6}
    ionosphere = {"grid.x": [-4.0, 12.0], "grid.y": [-4.0, 4.0], "antenna.frequencies": [50e6]}
    ionosphere |= {"antenna.position": [-2.0, 0.0], "antenna.waist": 3.0}
    for case, keys in [
        (WAVE, {"plasma.temperature": 1.0}),
        (WAVE, ionosphere | {"plasma": {"density": 1e11, "edge": 0.0, "temperature": 0.1}}),
        ("ec-heating", {"plasma.temperature": te}),
        (VLASOV, slow | {PEAK: {"density": 1e4, "temperature": 200.0}}),
        (VLASOV, scaled | {PEAK: {"density": 3.0, "temperature": 8e-6}}),
        (VLASOV, {f"{PEAK}.density": 10.0, "grid.x": [0.0, 1e10]}),
    ]:
        assert estimate(alfven.load(case, keys)).units > 0
