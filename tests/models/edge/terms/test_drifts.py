"""The drifts and currents on a tokamak's mesh, against their textbook velocities."""

import numpy as np
import pytest
from pytest import approx
from scipy.constants import e, m_e

from alfven.models.edge.setup.mesh import Kind

DENSITY, TEMPERATURE = 2e19, 40.0


@pytest.fixture
def uniform(plasma_of):
    def make(field="file", keys=None):
        species = [{"element": "D", "core_density": DENSITY}]
        case = {"species": species, "neutrals": {}, "drifts.field": field, "wall": {}}
        plasma = plasma_of("single-null-divertor", case | (keys or {}))
        plasma.n[0], plasma.n[1], plasma.t[:], plasma.views["potential"][:] = (
            1,
            DENSITY,
            TEMPERATURE,
            0,
        )
        return plasma

    return make


def flows(plasma, velocity):
    """The flows through the faces off the boundary: ours, and of this velocity along R and Z."""
    mesh = plasma.mesh
    plasma.rates()
    cells = np.flatnonzero((mesh.neighbours >= 0).all(axis=1) & (mesh.rows < mesh.ny - 2))
    faces = mesh.faces[cells][:, [1, 3]]
    r, z = np.moveaxis(mesh.ends[faces].mean(axis=2), 2, 0)
    field = np.array(mesh.equilibrium.field(r, z))
    normal = (np.stack(velocity(r, z, field), axis=2) * mesh.normals[cells][:, [1, 3]]).sum(axis=2)
    return plasma.views["flux"][1, faces] / DENSITY, normal * mesh.area[faces]


def test_ions_drift_vertically_at_twice_their_temperature_over_b_r(uniform):
    weak = {"single_null.current": 1e4}  # so that the field is toroidal
    found, due = flows(uniform(keys=weak), lambda r, _, b: (0 * r, 2 * TEMPERATURE / (b[1] * r)))
    assert found == approx(due, abs=5e-3 * abs(due).max())


@pytest.mark.parametrize(("field", "upwards"), [("forward", -1), ("reversed", 1)])
def test_a_forward_field_takes_the_ions_towards_the_x_point(uniform, field, upwards):
    found, up = flows(uniform(field), lambda r, *_: (0 * r, 1 + 0 * r))
    assert np.sign((found * up).sum()) == upwards


def test_a_vertical_electric_field_drives_the_plasma_along_r(uniform):
    """With phi = 100 Z, E x B / B^2 is 100 B_toroidal / B^2 along R."""
    plasma = uniform(keys={"grid": {"nx": 192, "ny": 32}})
    without = flows(plasma, lambda r, *_: (r, r))[0]
    plasma.views["potential"][0] = 100 * plasma.mesh.centres[:, 1]
    found, due = flows(plasma, lambda r, _, b: (100 * b[1] / (b**2).sum(axis=0), 0 * r))
    assert np.linalg.norm(found - without - due) < 0.02 * np.linalg.norm(due)


def test_no_current_enters_a_sheath_at_its_floating_potential(uniform):
    """That is Te ln(m / (2 pi m_e (1 + Ti / Te))) / 2, and far above it only the ions arrive."""
    plasma = uniform()
    mesh, views = plasma.mesh, plasma.views
    target = mesh.kind == Kind.TARGET
    floating = TEMPERATURE * np.log(plasma.mixture.mass[1] / (4 * np.pi * m_e)) / 2
    for potential, share in ((floating, 0), (20 * TEMPERATURE, 1)):
        views["potential"][:] = potential
        plasma.rates()
        assert views["current"][0, target] / (e * views["flux"][1, target]) == approx(
            share, abs=1e-6
        )


def test_the_parallel_resistivity_is_spitzers(uniform):
    """5.2e-5 ln(Lambda) / Te^1.5 ohm m."""
    plasma = uniform()
    mesh, face = plasma.mesh, plasma.mesh.upstream
    plasma.views["parallel_current"][:] = 1
    plasma.rates()
    length, area = plasma.metrics.distance[face] / mesh.pitch[face], (mesh.area * mesh.pitch)[face]
    resistivity = -plasma.views["voltage"][0, face] * area / length
    assert resistivity == approx(5.2e-5 * 12 / TEMPERATURE**1.5, rel=0.02)
