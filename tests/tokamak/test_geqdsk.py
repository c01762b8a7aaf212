import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from freeqdsk import geqdsk
from pytest import approx
from scipy.constants import mu_0

from alfven.errors import InputError
from alfven.tokamak import read_geqdsk
from alfven.tokamak.cocos import CONVENTIONS
from alfven.tokamak.geqdsk import geqdsk_text


@pytest.fixture
def read(tmp_path):
    def from_text(content, **options):
        path = tmp_path / f"g{len(list(tmp_path.iterdir()))}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_geqdsk(path, **options)

    return from_text


def with_line(text, number, line):
    lines = text.split("\n")
    return "\n".join([*lines[: number - 1], line, *lines[number:]])


@pytest.mark.parametrize("name", ["d3d_66832_efit", "iter_hybrid_chease_cocos17", "iter_feat_dg"])
def test_real_files_give_their_known_values(shared, name):
    folder = shared / "reference" / "equilibrium"
    (entry,) = (
        e
        for e in json.loads((folder / "expected.json").read_text())
        if e["name"] == f"geqdsk_{name}"
    )
    due, equilibrium = entry["results"], read_geqdsk(folder / entry["input"])
    names = "nx", "ny", "simagx", "sibdry", "cpasma", "bcentr", "nbdry", "nlim"
    theirs = (
        "nw",
        "nh",
        "psi_axis",
        "psi_boundary",
        "Ip",
        "B_centre",
        "boundary_points",
        "limiter_points",
    )
    stored, from_map = equilibrium.stored, due["from_flux_map"]
    assert [stored[n] for n in names] == approx([due["stored"][n] for n in theirs], rel=1e-6)
    assert [stored["rmagx"], stored["zmagx"]] == approx(due["stored"]["axis"], rel=1e-6)
    table_q = np.interp(0.95, np.linspace(0, 1, stored["nx"]), stored["qpsi"])
    assert table_q == approx(due["stored"]["q95_linear_in_table"], rel=1e-6)
    assert list(equilibrium.axis) == approx(from_map["axis"], abs=0.002)
    for point, known in zip(equilibrium.x_points, from_map["xpoints_R_Z_psiN"], strict=True):
        assert [*point, equilibrium.psi_n(*point)] == approx(known, abs=0.001)
    assert equilibrium.q(0.95) == approx(from_map["abs_q95"], rel=0.01)
    assert equilibrium.surface(0.95).current == approx(
        from_map["abs_current_inside_psiN_095"], rel=0.01
    )
    assert equilibrium.cocos in (due["cocos"] or [None])
    wrong_current = any("plasma current" in warning for warning in equilibrium.warnings)
    assert wrong_current == due.get("header_current_is_wrong", False)


def test_a_written_file_reads_back_in_freeqdsk_too(exact, text, read):
    ours, theirs = read(text), geqdsk.read(io.StringIO(text))
    assert (ours.cocos, ours.warnings) == (1, [])
    assert [*ours.axis, *ours.x_points[0]] == approx([*exact.axis, *exact.x_points[0]], abs=1e-3)
    assert ours.q([0, 0.5, 0.95]) == approx([1.586584, 2.027304, 2.887342], rel=2e-3)
    assert (theirs.rmagx, theirs.zmagx) == approx((6.51753, 0.1705862))
    assert theirs.qpsi[16] == approx(2.027304, rel=1e-4)
    assert theirs.cpasma == approx(15e6, rel=1e-4)


def test_the_field_obeys_amperes_law_and_is_the_vacuums_in_the_private_region(exact):
    r, z, h = 7.0, 1.0, 1e-4
    (above, _, _), (below, _, _) = exact.field(r, z + h), exact.field(r, z - h)
    (_, _, outer), (_, _, inner) = exact.field(r + h, z), exact.field(r - h, z)
    assert (above - below - outer + inner) / (2 * h) == approx(mu_0 * exact.current_density(r, z))
    assert exact.psi_n(5.4, -4.2) < 1
    assert exact.field(5.4, -4.2)[1] == approx(6.2 * 5.3 / 5.4)
    assert exact.current_density(5.4, -4.2) == 0
    assert np.isnan(exact.field(20.0, 0.0)).all()


@pytest.mark.parametrize("cocos", CONVENTIONS)
def test_every_convention_gives_the_same_field(exact, text, read, cocos):
    # Table 1 of Sauter and Medvedev.
    kind, whole = cocos % 10, 2 * np.pi if cocos > 10 else 1
    phi, poloidal = (-1) ** (kind + 1), 1 if kind in (1, 2, 5, 6) else -1
    theta = 1 if kind in (1, 2, 7, 8) else -1
    data = dict(vars(geqdsk.read(io.StringIO(text))))
    psi = phi * poloidal * whole
    for names, factor in (
        ("psi simagx sibdry", psi),
        ("pprime ffprime", 1 / psi),
        ("fpol bcentr cpasma", phi),
        ("qpsi", theta),
    ):
        data |= {name: factor * data[name] for name in names.split()}
    converted = io.StringIO()
    geqdsk.write(data, converted)
    assert read(converted.getvalue()).cocos == cocos - (cocos + 1) % 2
    given = read(converted.getvalue(), cocos=cocos)
    assert given.field(7.0, 1.0) == approx(exact.field(7.0, 1.0), rel=1e-3)
    assert given.current_density(7.0, 1.0) == approx(exact.current_density(7.0, 1.0), rel=1e-3)
    assert not given.warnings


def changed(text, **changes):
    data, written = dict(vars(geqdsk.read(io.StringIO(text)))), io.StringIO()
    geqdsk.write(data | {name: change(data[name]) for name, change in changes.items()}, written)
    return written.getvalue()


@pytest.mark.parametrize(
    ("changes", "warning"),
    [
        ({"sibdry": lambda _: -8.40216}, "psi on the boundary"),
        ({"sibdry": lambda _: 1.0}, "psi on the boundary"),
        ({"cpasma": lambda current: current / 1e6}, "the plasma current"),
        ({"cpasma": lambda current: 1.045 * current}, "the plasma current"),
        ({"pprime": lambda p_prime: 1.3 * p_prime}, "p' and FF' carry 2.0"),
    ],
)
def test_the_map_counts_where_the_header_contradicts_it(text, read, changes, warning):
    equilibrium = read(changed(text, **changes))
    assert [warning in told for told in equilibrium.warnings] == [True]
    assert [equilibrium.q(0.95), equilibrium.current] == approx([2.887342, 15e6], rel=2e-3)


def test_a_boundary_is_the_separatrix_only_if_it_is_very_near(text, read):
    rounded, limited = (read(changed(text, sibdry=lambda _, to=to: to)) for to in (-1e-3, -0.4))
    assert rounded.psi_n(*rounded.x_points[0]) == approx(1, abs=1e-9)
    assert limited.psi_n(*limited.x_points[0]) == approx(8.40216 / 8.00216, rel=1e-4)


def test_a_map_that_is_constant_outside_the_plasma_has_no_false_x_points(exact, read):
    text = changed(geqdsk_text(exact), psi=lambda psi: np.minimum(psi, -0.1), sibdry=lambda _: -0.1)
    equilibrium = read(text)
    assert equilibrium.x_points == []
    assert equilibrium.q(0.9 * 8.40216 / 8.30216) == approx(exact.q(0.9), rel=2e-3)
    assert "constant outside" in equilibrium.warnings[-1]


def test_a_boundary_that_leaves_the_map_gets_a_warning(exact, read):
    cropped = replace(exact, window=exact.window._replace(r_max=8.0))
    equilibrium = read(geqdsk_text(cropped, (33, 45)))
    assert "not closed" in equilibrium.warnings[-1]
    assert equilibrium.is_closed(0.5)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: b"\xe9" + text[1:].encode(),
        lambda text: text[:60] + text[60:].replace("E", "D"),
        lambda text: re.sub(r"(?<=\d\d)(?=-\d\.)", "\t", text),
        lambda text: text + "\n &OUT1 ISHOT = 1 /\n\0\0",
    ],
)
def test_a_file_reads_alike_however_it_was_saved(text, read, saved):
    assert read(saved(text)).axis == read(text).axis


@pytest.mark.parametrize(
    ("lines", "block"),
    [(3, "the header"), (15, "pressure"), (100, "psi"), (333, "q"), (345, "the boundary")],
)
def test_a_short_file_names_the_block_that_ended(text, read, lines, block):
    with pytest.raises(InputError, match=f"the block of {block} ends early"):
        read("\n".join(text.split("\n")[:lines]))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda _: " \n", "is empty"),
        (lambda _: "hello\n1 2 3", "line 1"),
        (lambda text: with_line(text, 61, " NaN"), "psi ends early: .* line 61 has `NaN`"),
        (lambda text: with_line("\n\n" + text, 61, " E"), "line 61 has `E`"),
        (lambda text: text.replace("  33  45", "  33  44", 1), "do not match the data"),
    ],
)
def test_a_damaged_file_is_refused(text, read, change, message):
    with pytest.raises(InputError, match=message):
        read(change(text))


@pytest.mark.parametrize(
    "line",
    [
        "A title".ljust(48) + "   0  33  45   0",
        "A title".ljust(48) + "   0  33  45  12",
        "t 0 33 45 0",
    ],
)
def test_a_fourth_integer_in_line_1_is_not_a_size(text, read, line):
    assert read(with_line(text, 1, line)).axis == read(text).axis


def test_a_file_is_read_without_a_limiter_that_is_cut_short(text, read):
    equilibrium = read(text.rstrip().rpartition("\n")[0])
    assert (equilibrium.axis, equilibrium.stored["nlim"]) == (read(text).axis, 0)
    assert ["without its limiter" in told for told in equilibrium.warnings] == [True]


@pytest.mark.parametrize("name", ["pprime", "ffprime"])
@pytest.mark.parametrize("factor", [-1, 2 * np.pi, -1 / (2 * np.pi), 2, mu_0])
def test_a_derivative_in_another_convention_is_mended(exact, text, read, name, factor):
    equilibrium = read(changed(text, **{name: lambda values: factor * values}))
    assert equilibrium.current_density(7.0, 1.0) == approx(
        exact.current_density(7.0, 1.0), rel=1e-6
    )
    assert ["is multiplied by" in told for told in equilibrium.warnings] == [True]


def test_a_pressure_in_another_unit_does_not_change_a_sound_derivative(exact, text, read):
    assert read(changed(text, pres=lambda p: mu_0 * p)).p_prime(0.5) == approx(exact.p_prime(0.5))


def test_a_flat_map_has_the_right_current_and_q_up_to_its_boundary(exact, read):
    flat = {"psi": lambda psi: np.minimum(psi, -0.84), "sibdry": lambda _: -0.840216}
    equilibrium = read(changed(geqdsk_text(exact, (65, 65)), **flat, cpasma=lambda _: 1.0))
    assert equilibrium.current == approx(exact.surface(0.9).current, rel=2e-3)
    scale = equilibrium.f(0.99) / exact.f(0.891)
    assert equilibrium.q(0.99) == approx(scale * exact.q(0.891), rel=2e-3)


def test_a_saddle_behind_the_x_point_is_found(exact, read):
    """As in a snowflake: on R = 3 the flux is level at Z = 0, -1 and -1.25."""
    shape = np.polynomial.Polynomial.fromroots([0, -1, -1.25, -1.45]).integ()
    shape *= 1 / shape(-1.0)

    def flux(r, z):
        turn = np.tanh(6 * (z + 1.125))  # a saddle where `shape` has its minimum, too
        return (r - 3) ** 2 * turn + shape(z)

    r, z = np.meshgrid(np.linspace(1.5, 4.5, 65), np.linspace(-1.38, 1, 129), indexing="ij")
    box = {"rleft": 1.5, "rdim": 3.0, "zmid": -0.19, "zdim": 2.38, "rmagx": 3.0, "zmagx": 0.0}
    values = box | {"psi": flux(r, z), "simagx": 0.0, "sibdry": 1.0}
    changes = {name: lambda _, x=x: x for name, x in values.items()}
    found = read(changed(geqdsk_text(exact, (65, 129)), **changes)).x_points
    assert np.ravel(found) == approx([3, -1, 3, -1.25], abs=1e-3)


def test_odd_machines_files_have_their_current_and_x_points(shared):
    folder = shared / "reference" / "equilibrium" / "machines"
    quick = [
        "adx_udn",
        "cmod_aurora",
        "pyro_test",
        "sparc_1593",
        "sparc_xpt_lsn",
        "tcv_44826_snowflake",
    ]
    read = {name: read_geqdsk(folder / f"{name}.geqdsk") for name in quick}
    for name, equilibrium in read.items():
        assert equilibrium.boundary.current == approx(
            abs(equilibrium.stored["cpasma"]), rel=0.01
        ), name
    assert read["sparc_1593"].q(0.95) == approx(4.85, rel=0.01)
    assert read["pyro_test"].q(0.95) == approx(5.53, rel=0.01)  # its own table
    assert len(read["tcv_44826_snowflake"].x_points) == 2
    assert any(abs(point.z + 1.51) < 0.01 for point in read["sparc_xpt_lsn"].x_points)
