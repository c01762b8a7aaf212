import numpy as np
import pytest
from pytest import approx

from alfven.errors import InputError
from alfven.models.edge.keys.geometry import SingleNull
from alfven.models.edge.setup.geometry import equilibrium_of, tokamak_mesh
from alfven.tokamak import Solovev, write_geqdsk


def test_the_core_has_the_volume_of_the_analytic_equilibrium():
    mesh = tokamak_mesh(SingleNull(core=0.9), 192, 16, 4)
    core = mesh.volume.reshape(mesh.shape)[:8, 48:-48].sum()
    assert core == approx(757.4491 - 668.4807, rel=2e-3)


@pytest.mark.parametrize("name", ["d3d_66832_efit", "iter_feat_dg"])
def test_rows_of_a_real_equilibrium_are_flux_tubes(shared, name):
    given = SingleNull(
        file=str(shared / "reference" / "equilibrium" / f"{name}.geqdsk"), leg_length=0.15
    )
    mesh, equilibrium = tokamak_mesh(given, 48, 12, 3), equilibrium_of(given)
    middles = mesh.ends[: mesh.cells].mean(axis=1)
    field = np.linalg.norm(equilibrium.field(*middles.T), axis=0)
    tubes = (field * (mesh.area * mesh.pitch)[: mesh.cells]).reshape(mesh.shape)
    assert tubes[6:] == approx(tubes[6:, :1] * np.ones(48), rel=1e-6)
    assert mesh.centres[0, 0] < mesh.centres[47, 0]
    assert mesh.neighbours[[11, 35], 1].tolist() == [36, 12]


def test_an_upper_null_is_the_mirror_image_of_a_lower_one(tmp_path):
    from dataclasses import replace

    lower = Solovev().equilibrium
    upper = replace(
        lower,
        flux=lambda r, z: (lower.flux(r, -z).T * [1, 1, -1]).T,
        axis=lower.axis._replace(z=-lower.axis.z),
        x_points=[lower.x_points[0]._replace(z=-lower.x_points[0].z)],
    )
    write_geqdsk(tmp_path / "upper", upper)
    keys = {"leg_length": 0.7, "wall": 1.025, "private": 0.99}
    mesh = tokamak_mesh(SingleNull(file=str(tmp_path / "upper"), **keys), 32, 8, 3)
    assert mesh.centres * [1, -1] == approx(
        tokamak_mesh(SingleNull(**keys), 32, 8, 3).centres, abs=0.01
    )


@pytest.mark.parametrize(
    ("name", "keys", "message"),
    [
        ("machines/d3d_175816_sas", {"wall": 1.3}, "beyond another X-point"),
        ("iter_hybrid_chease_cocos17", {}, "has no X-point"),
        ("d3d_66832_efit", {"leg_length": 3.0}, "shorten leg_length"),
    ],
)
def test_a_mesh_that_cannot_be_made_is_refused(shared, name, keys, message):
    given = SingleNull(file=str(shared / "reference" / "equilibrium" / f"{name}.geqdsk"), **keys)
    with pytest.raises(InputError, match=message):
        tokamak_mesh(given, 32, 8, 3)
