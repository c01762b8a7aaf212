import json
import re

import numpy as np
import pytest
from pytest import approx

import alfven
from alfven.errors import InputError
from alfven.models.edge.checks import geometry_warnings
from alfven.models.edge.keys.geometry import SingleNull
from alfven.models.edge.results.geometry import geometry_facts
from alfven.models.edge.setup.equations import mesh_of, mesh_sizes
from alfven.models.edge.setup.geometry import domain_of, equilibrium_of, tokamak_mesh
from alfven.models.edge.setup.geometry.wall import simple_outline
from alfven.models.edge.setup.mesh import Kind
from alfven.models.edge.step.transfer import interpolation
from alfven.numerics import polygon
from alfven.tokamak.iter import iter_equilibrium

SINGLE, LIMITED = "single null", "limited"
CONNECTED, DISCONNECTED = "connected double null", "disconnected double null"
TOPOLOGIES = {
    "adx_udn": DISCONNECTED,
    "aug_gkeyll": SINGLE,
    "cmod_aurora": SINGLE,
    "compass_13127": LIMITED,
    "compassu_baseline": DISCONNECTED,
    "d3d_145419_efit": SINGLE,
    "d3d_175816_sas": SINGLE,
    "d3d_184833_efit": DISCONNECTED,
    "d3d_192185_negtri": SINGLE,
    "d3d_66832_efit": SINGLE,
    "d3d_udn": SINGLE,
    "dnull_105335": DISCONNECTED,
    "efitjl_000001": LIMITED,
    "iter_feat_dg": SINGLE,
    "mast_gkeyll": CONNECTED,
    "sparc_1593": LIMITED,
    "sparc_dn_freegs": CONNECTED,
    "sparc_lsn_freegs": DISCONNECTED,
    "sparc_xpt_lsn": SINGLE,
    "tcv_65402_x21": SINGLE,
    "tokamaker_hmode": SINGLE,
}
QUICK = ("compass_13127", "d3d_175816_sas", "d3d_184833_efit", "iter_feat_dg", "mast_gkeyll")
FLOOR = [[3.5, -4.3], [9, -4.3], [9, 4], [3.5, 4]]
"""A box round the analytic equilibrium, whose X-point is at Z = -3.71 m."""


def some_slow(names):
    return [pytest.param(name, marks=[pytest.mark.slow] * (name not in QUICK)) for name in names]


def case_of(**keys):
    species, core = [{"element": "D", "core_density": 3e19}], {"electron_power": 1e6}
    return alfven.load({"model": "edge", "single_null": keys, "species": species, "core": core})


@pytest.fixture
def file_of(shared):
    return lambda name: str(next((shared / "reference" / "equilibrium").rglob(f"{name}.geqdsk")))


def check_mesh(mesh):
    ring = mesh.corners[:, [0, 1, 3, 2]]
    edges = np.roll(ring, -1, axis=1) - ring
    assert len(np.unique(np.sign(polygon.cross(edges, np.roll(edges, -1, axis=1))))) == 1
    for side, (mine, theirs) in {1: ([1, 3], [0, 2]), 3: ([2, 3], [0, 1])}.items():
        cells = np.flatnonzero(mesh.neighbours[:, side] >= 0)
        beside = mesh.corners[mesh.neighbours[cells, side]]
        assert abs(mesh.corners[cells][:, mine] - beside[:, theirs]).max() < 1e-9
    flux = np.diff(mesh.equilibrium.psi(*mesh.ends[mesh.faces[:, :2]].T), axis=0)[0]
    assert abs(flux[1] / flux[0] - 1).max() < 2e-3
    targets = np.concatenate(list(mesh.targets.values()))
    assert sorted([*targets, *mesh.baffles]) == np.flatnonzero(mesh.kind == Kind.TARGET).tolist()
    if mesh.wall is not None:
        ring, rim = polygon.closed(mesh.wall), mesh.ends[mesh.kind == Kind.WALL].mean(axis=1)
        assert not len(polygon.self_crossings(mesh.wall))
        assert polygon.encloses(mesh.wall, mesh.centres).all()
        assert (polygon.encloses(mesh.wall, rim) | (polygon.nearest(ring, rim)[1] < 1e-6)).all()
        assert polygon.nearest(ring, mesh.ends[targets].mean(axis=1))[1].max() < 1e-6


@pytest.mark.parametrize("name", some_slow(TOPOLOGIES))
def test_a_real_machine_has_convex_flux_tubes_within_its_wall(file_of, name):
    case = case_of(file=file_of(name))
    meshes = [mesh_of(case, *size) for size in mesh_sizes(case)]
    for mesh in meshes:
        check_mesh(mesh)
    coarse, mesh = meshes[-2:]
    assert mesh.topology.name == TOPOLOGIES[name]
    landed = [one.volume[one.rows < one.ny - one.topology.far_rows].sum() for one in (coarse, mesh)]
    assert landed[0] == approx(landed[1], rel=0.03)
    cells = [mesh.upstream - mesh.nx, mesh.upstream]
    inside, outside = mesh.volume[cells] / mesh.side_areas[cells, 2]
    assert outside < 1.1e-3
    # A whole number of rows must fit in front of a baffle.
    assert inside == approx(outside, rel=0.35 if mesh.topology.far_rows else 0.15)


@pytest.mark.parametrize(
    "name",
    some_slow(
        [
            "iter_feat_dg",
            *(n for n in TOPOLOGIES if "d3d" in n and "184833" not in n),
            "dnull_105335",
            "tcv_65402_x21",
            "tokamaker_hmode",
        ]
    ),
)
def test_strike_points_legs_and_angles_are_those_of_the_reference(shared, file_of, name):
    due = json.loads((shared / "reference/edge/machines/strike_points.json").read_text())[name]
    due = due[:: len(due) // 2]
    case = case_of(file=file_of(name))
    facts, mesh = geometry_facts(case), mesh_of(case, 48, 8)
    points = np.array([[one["R"], one["Z"]] for one in due])
    assert polygon.norm(facts["strike_points"] - points).max() < 0.01
    for side, point in zip(("inner", "outer"), facts["strike_points"], strict=True):
        assert mesh.ends[mesh.targets[side][mesh.strike_index(side)], 0] == approx(point)
    assert facts["leg_lengths"] == approx([one["leg"] for one in due], abs=0.01)
    assert facts["poloidal_angles"] == approx([one["poloidal_angle"] for one in due], abs=1)
    assert facts["total_angles"] == approx([one["total_angle"] for one in due], abs=0.1)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("tcv_44826_snowflake", "snowflake"),
        ("pyro_test", "no flux outside the plasma"),
        ("sparc_chease", "fixed-boundary"),
        ("ltx_103955", "give one as single_null.vessel"),
    ],
)
def test_a_file_that_cannot_be_meshed_is_refused_with_the_cause(file_of, name, message):
    with pytest.raises(InputError, match=message):
        mesh_of(case_of(file=file_of(name)), 48, 8)


def test_a_given_vessel_limits_a_plasma_whose_file_has_no_wall(file_of):
    vessel = [[0.14, -0.4], [0.68, -0.4], [0.68, 0.4], [0.14, 0.4]]
    case = case_of(file=file_of("ltx_103955"), vessel=vessel)
    check_mesh(mesh := mesh_of(case, 48, 8))
    assert geometry_facts(case)["strike_points"][0] == approx([0.14, 0], abs=0.005)
    assert mesh.neighbours[[47, 4 * 48 + 47], 1].tolist() == [0, -1]


def test_legs_end_on_a_given_floor_in_either_sense_of_its_points():
    meshes = [tokamak_mesh(SingleNull(vessel=points), 48, 8, 4) for points in (FLOOR, FLOOR[::-1])]
    check_mesh(mesh := meshes[0])
    assert mesh.ends[mesh.kind == Kind.TARGET][..., 1] == approx(-4.3)
    assert meshes[1].corners == approx(mesh.corners, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "key", "value"), [("d3d_175816_sas", "wall", 1.3), ("d3d_66832_efit", "private", 0.8)]
)
def test_a_width_that_leaves_the_vessel_is_refused_with_one_that_fits(file_of, name, key, value):
    file = file_of(name)
    with pytest.raises(InputError, match="value that fits") as refusal:
        domain_of(SingleNull(file=file, **{key: value}))
    fitting = float(re.findall(r"\d\.\d+", refusal.value.problem)[-1])
    check_mesh(tokamak_mesh(SingleNull(file=file, **{key: fitting}), 96, 16, 6))
    with pytest.raises(InputError, match="value that fits"):
        domain_of(SingleNull(file=file, **{key: 1 + 1.06 * (fitting - 1)}))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"vessel": [[1, 0], [2, 0], [2, 1]]}, "must enclose the magnetic axis"),
        ({"vessel": [[1, 0], [2, 0], [3, 0]]}, "must enclose the magnetic axis"),
        ({"vessel": FLOOR, "leg_length": 0.5}, "Give one"),
        ({"machine": "iter", "file": "g"}, "Give one"),
    ],
)
def test_contradictory_geometry_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        mesh_of(case_of(**keys), 48, 8)


def test_a_missing_wall_and_a_narrow_layer_are_warned_of(file_of):
    def warned(name, **keys):
        return " ".join(geometry_warnings(case_of(file=file_of(name), **keys)))

    assert "no usable limiter" in warned("cmod_aurora")
    assert "too peaked" in warned("d3d_145419_efit", wall=1.005)
    assert not warned("d3d_145419_efit")


def test_the_layer_goes_on_past_a_baffle_and_ends_on_its_top(file_of):
    """The nose of DIII-D's shelf, at Z = -1.25 m, lies 2 mm from the separatrix at the midplane."""
    case = case_of(file=file_of("d3d_145419_efit"))
    check_mesh(mesh := mesh_of(case, 96, 16))
    assert geometry_facts(case)["sol_width"] > 0.015
    r, z = mesh.ends[mesh.baffles].mean(axis=1).T
    on_shelf = (r > 1.37) & (z > -1.25) & (z < -1.1)
    assert len(set(mesh.rows[mesh.inside[mesh.baffles[on_shelf]]])) == mesh.topology.far_rows


def test_a_bow_tie_becomes_its_square():
    outline = simple_outline(np.array([[0.0, 0], [1, 1], [1, 0], [0, 1], [0, 0.5], [0, 0]]))
    assert polygon.arc_of(polygon.closed(outline))[-1] == approx(4)


def test_iter_has_its_design_shape_and_divertor():
    """The targets' figures are those of a public SOLPS-ITER grid, and of ITER-FEAT."""
    equilibrium, case = iter_equilibrium(), alfven.load("iter-divertor")
    edge, facts = equilibrium.boundary, geometry_facts(case)
    shape = [edge.major_radius, edge.minor_radius, edge.elongation, equilibrium.q(0.95)]
    assert shape == approx([6.2, 2.0, 1.85, 3.0], rel=0.04)
    assert equilibrium.current == approx(15e6, rel=2e-3)
    r, z = np.meshgrid(*equilibrium.window.axes(200, 400))
    carried = equilibrium.current_density(r, z).sum() * (r[0, 1] - r[0, 0]) * (z[1, 0] - z[0, 0])
    assert carried == approx(15e6, rel=2e-3)
    assert np.ravel(facts["strike_points"]) == approx([4.15, -3.746, 5.554, -4.393], abs=0.025)
    assert facts["leg_lengths"] == approx([1.01, 1.19], abs=0.04)
    assert facts["poloidal_angles"] == approx([34, 23.7], abs=1.5)
    assert facts["total_angles"][1] == approx(2.5, abs=0.2)
    for size in mesh_sizes(case):
        check_mesh(mesh_of(case, *size))


def test_a_core_has_the_volume_between_its_surfaces_in_a_double_null(file_of):
    given = SingleNull(file=file_of("d3d_184833_efit"))
    mesh, equilibrium = tokamak_mesh(given, 144, 16, 6), equilibrium_of(given)
    core = mesh.on_rectangle(mesh.volume)[:8, mesh.topology.closed_columns].sum()
    assert core == approx(equilibrium.boundary.volume - equilibrium.surface(0.92).volume, rel=0.01)


@pytest.mark.parametrize(
    ("name", "old_keys"),
    [("compass_13127", {}), ("d3d_184833_efit", {}), ("d3d_184833_efit", {"wall": 1.012})],
)
def test_a_state_keeps_its_shape_on_another_mesh(file_of, name, old_keys):
    old = tokamak_mesh(SingleNull(file=file_of(name), **old_keys), 72, 8, 6)
    new_keys = {"wall": 1.033} if old_keys else {}
    new = tokamak_mesh(SingleNull(file=file_of(name), **new_keys), 144, 16, 6)
    moved = interpolation(old, new)(old.centres.T).T
    inside = new.topology.closed_columns[new.columns]
    size = new.equilibrium.boundary.minor_radius
    assert polygon.norm(moved - new.centres)[inside].max() < 0.25 * size


def test_upstream_lies_opposite_a_limiter_on_the_outer_midplane():
    """The analytic plasma spans R = 4.2 to 8.2 m."""
    mesh = tokamak_mesh(SingleNull(vessel=[[3.5, -4.3], [7.9, -4.3], [7.9, 4], [3.5, 4]]), 48, 8, 4)
    assert mesh.topology.name == LIMITED
    assert mesh.centres[mesh.upstream, 0] < 5
