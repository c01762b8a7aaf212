import re
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy.constants import e

import alfven
from alfven.errors import InputError
from alfven.models.edge.setup.atomic import rates as atomic
from alfven.models.edge.setup.atomic.adf11 import read_adf11
from alfven.models.edge.setup.species import Mixture
from alfven.verify.expected import folder_of

SCD = folder_of("edge") / "scd_he_synthetic.dat"
KINDS = frozenset(("scd", "acd", "plt", "prb"))


def power_law(path, scale):
    """scale Z1 (ne / 1e13 cm^-3)^0.5 Te^-1, in cm^3/s or W cm^3."""

    def lines(values):
        return ["".join(f"{x:10.5f}" for x in values[i : i + 8]) for i in range(0, len(values), 8)]

    ne, te = np.linspace(10, 16, 10), np.linspace(-1, 4, 11)
    text = ["    2   10   11    1    2     /HELIUM", "-" * 80, *lines(ne), *lines(te)]
    for z1 in (1, 2):
        text.append(f"----/ IPRT= 1  / IGRD= 1  /--------/ Z1= {z1}   / DATE= 01/01/00")
        text += [row for t in te for row in lines(np.log10(scale * z1) + (ne - 13) / 2 - t)]
    path.write_text("\r\n".join([*text, "C----", "C  12 made up"]))
    return str(path)


def test_each_file_replaces_its_rate_of_the_right_charge(plasma_of, tmp_path):
    scales = {"scd": 1e-9, "acd": 1e-12, "plt": 1e-26, "prb": 1e-27}
    files = {kind: power_law(tmp_path / kind, scale) for kind, scale in scales.items()}
    species = [{"element": "D", "source": 1e20}, {"element": "He", "puff": 1e17, "adf11": files}]
    start = {"initial.density": 4e19, "initial.temperature": 50.0}
    plasma = plasma_of("divertor-slab", {"species": species, **start})
    plasma.rates()
    unit = 4e19 * 1e-6 * 2 / 50
    found = {
        name: plasma.views[name][2:, 0] / unit
        for name in ("ionisation", "recombination", "radiation")
    }
    assert found["ionisation"] == approx([1e-9, 2e-9, 0], rel=1e-4, abs=0)
    assert found["recombination"] == approx([0, 1e-12, 2e-12], rel=1e-4, abs=0)
    assert 1.602177e-19 * found["radiation"] == approx([1e-26, 2.1e-26, 2e-27], rel=1e-4, abs=0)


def test_line_radiation_alone_warns(run_example, tmp_path):
    helium = {"element": "He", "puff": 1e17, "adf11": {"plt": power_law(tmp_path / "plt", 1e-26)}}
    run = run_example(
        "divertor-slab", {"species": [{"element": "D", "source": 1e20}, helium]}, steps=0
    )
    assert "He has plt but no prb" in run.warnings[0]


def test_rates_are_clamped_outside_the_table():
    rates = read_adf11(SCD)(1, np.array([1e3, 1e16]), np.array([1e3, 1e6]))
    assert (rates == rates[0, 0]).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace("-\n", "-\n    2    1    1\n", 1), "metastables"),
        (lambda text: text[: len(text) // 3], "numbers in block Z1 = 1"),
        (lambda text: text.replace("-19.34788", "*********", 1), "line 9"),
        (lambda text: text.replace("11.00000", " 9.00000", 1), "do not ascend"),
        (lambda _: "", "not an ADF11 file"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, change, message):
    (tmp_path / "scd").write_text(change(SCD.read_text()))
    with pytest.raises(InputError, match=message):
        read_adf11(tmp_path / "scd")


def test_numbers_need_no_leading_zero(tmp_path):
    """Fortran leaves it out, in ADAS's files for He, C, Ar and Xe."""
    text = Path(power_law(tmp_path / "scd", 1e-9)).read_text()
    (tmp_path / "bare").write_text(bare := re.sub(r"(?<![\d.])(-?)0\.", r" \1.", text))
    assert " -.50000" in bare
    assert read_adf11(tmp_path / "bare").temperatures == approx(np.geomspace(0.1, 1e4, 11))


def helium(path, kind):
    """The shipped rates as an ADF11 file. Each recombination radiates its binding energy."""
    te, binding = np.geomspace(0.2, 1e4, 16), atomic.binding("He")[:-1, None]
    up, down = atomic.ionisation("He", te)[:-1], atomic.recombination("He", te)[1:]
    rates = {"scd": up, "acd": down, "plt": e * binding * up, "prb": e * binding * down}[kind]
    text = ["    2    2   16    1    2", "-" * 80, "  10.00000  15.00000"]
    text += [f"{x:10.5f}" for x in np.log10(te)]
    for z1, block in enumerate(np.log10(1e6 * rates + 1e-74), 1):
        text += [f"----/ Z1= {z1}   /", *(f"{x:10.5f}" * 2 for x in block)]
    path.write_text("\n".join(text))
    return str(path)


@pytest.mark.parametrize("kind", sorted(KINDS))
def test_a_file_of_another_process_is_refused(tmp_path, kind):
    def mixture(key):
        files = {"plt": helium(tmp_path / "a", "plt"), key: helium(tmp_path / "b", kind)}
        species = [{"element": "D", "source": 1e20}, {"element": "He", "puff": 1.0, "adf11": files}]
        return Mixture(alfven.load("divertor-slab", {"species": species}))

    mixture(kind)
    for key in KINDS - {kind}:
        with pytest.raises(InputError, match=rf"adf11.{key}: .* holds .* \({kind}\), but"):
            mixture(key)


def test_a_files_name_tells_what_its_numbers_cannot(plasma_of, tmp_path):
    files = {"plt": helium(tmp_path / "pls96_he.dat", "plt")}
    species = [{"element": "D", "source": 1e20}, {"element": "He", "puff": 1.0, "adf11": files}]
    with pytest.raises(InputError, match="single lines"):
        plasma_of("divertor-slab", {"species": species})


def test_a_file_of_another_element_is_refused(plasma_of):
    with pytest.raises(InputError, match="Ne needs all 10"):
        plasma_of("single-null-divertor", {"species[1].adf11.scd": str(SCD)})
