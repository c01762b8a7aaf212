"""A file is solved again to its own current and q, whatever its writer's habits."""

import io

import numpy as np
import pytest
from freeqdsk import geqdsk
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import alfven
from alfven.models.equilibrium import MODEL
from alfven.parallel.launcher import world
from alfven.tokamak import Solovev, read_geqdsk
from alfven.tokamak.geqdsk import geqdsk_text

NOT_STATIC = {"efitjl_000001", "pyro_transp"}
"""Their maps miss the current density of their own profiles by 37% and 11%."""


def solved_again(file, **grid):
    keys = {"disk": None, "grid": grid, "file.name": str(file)}
    simulation = MODEL.start(alfven.load("disk-poisson", keys), world())
    while not simulation.finished:
        simulation.advance(1, np.inf)
    return simulation.scalars(), simulation.warnings


def written(folder, exact, **factors):
    data = dict(vars(geqdsk.read(io.StringIO(geqdsk_text(exact, (49, 65))))))
    with (folder / "g").open("w") as file:
        geqdsk.write(data | {name: x * data[name] for name, x in factors.items()}, file)
    return folder / "g"


conventions = st.sampled_from([1 / (2 * np.pi), 1.0, -1.0, 2.0, -2 * np.pi])


@settings(max_examples=2)
@given(
    st.floats(1.4, 2), st.floats(0.2, 0.5), st.sampled_from([-9e6, 15e6]), conventions, conventions
)
def test_a_solovev_file_is_solved_again_in_any_convention_of_its_profiles(
    tmp_path_factory, elongation, triangularity, current, of_p, of_f
):
    exact = Solovev(elongation=elongation, triangularity=triangularity, current=current).equilibrium
    row, _ = solved_again(written(tmp_path_factory.mktemp("g"), exact, pprime=of_p, ffprime=of_f))
    due = [current, exact.q(0.95), exact.pressure(0), exact.axis.r]
    assert [row[k] for k in ("current", "q95", "axis_pressure", "r_axis")] == approx(due, rel=0.005)


def test_profiles_that_contradict_the_map_are_fitted_to_it(tmp_path):
    exact = Solovev().equilibrium
    row, warnings = solved_again(written(tmp_path, exact, pprime=0.0, pres=0.0), rings=32)
    assert "fitted to the map" in warnings[-1]
    due = [15e6, 2.887342, 1224062]
    assert [row[k] for k in ("current", "q95", "axis_pressure")] == approx(due, rel=0.01)


@pytest.mark.slow
def test_every_machines_file_is_solved_again(shared):
    files = sorted((shared / "reference/equilibrium/machines").glob("*.geqdsk"))
    assert files
    for file in (file for file in files if file.stem not in NOT_STATIC):
        row, source = solved_again(file)[0], read_geqdsk(file)
        due = [source.current, source.q(0.95)]
        assert [row["current"], row["q95"]] == approx(due, rel=0.02), file.name
