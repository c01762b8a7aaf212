import numpy as np
import pytest
from pytest import approx

from alfven.errors import InputError
from alfven.models.edge.adf11 import read_adf11
from alfven.verify.expected import folder_of

SCD = folder_of("edge") / "scd_he_synthetic.dat"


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


def test_a_file_of_another_element_is_refused(plasma_of):
    with pytest.raises(InputError, match="Ne needs all 10"):
        plasma_of("single-null-divertor", {"species[1].adf11.scd": str(SCD)})
