"""G-EQDSK files as equilibria. Where a file's header and its flux map disagree, the map counts."""

import io
import math
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from alfven.array_types import Floats
from alfven.errors import InputError
from alfven.output.files import write_atomically
from alfven.tokamak import cocos as conventions
from alfven.tokamak.derivatives import currents_of_profiles, repaired
from alfven.tokamak.equilibrium import Equilibrium, from_table
from alfven.tokamak.flat_map import continued, is_flat_outside
from alfven.tokamak.flux import (
    Normalised,
    Point,
    Window,
    critical_points,
    in_sight,
    spline_flux,
)
from alfven.tokamak.geqdsk_text import read_numbers

FURTHEST_X_POINT = 1.1
"""The largest psi_n of an X-point. Saddles further out belong to the coils, not to the plasma."""
HIDDEN_X_POINT = 0.05
"""The largest distance from psi_n = 1 of a saddle on a leg or behind another (a snowflake)."""
SAME_CURRENT = 0.05
"""The relative difference within which the header's current is preferred to the flux map's."""
ON_SEPARATRIX = 1e-3
"""A header's boundary that is this close in psi_n to an X-point means the separatrix."""


def read_geqdsk(path: str | os.PathLike[str], cocos: int | None = None) -> Equilibrium:
    """Read a G-EQDSK file. Its convention is detected unless given. Raises `InputError`."""
    try:
        file = Path(path)
        status = file.stat() if file.is_file() else None
        return _read(file.absolute(), status and (status.st_mtime_ns, status.st_size), cocos)
    except InputError as error:
        raise InputError(error.problem, error.key, os.fspath(path)) from None


@lru_cache(maxsize=8)
def _read(path: Path, _version: object, cocos: int | None) -> Equilibrium:
    stored = read_numbers(path)
    as_stored = _as_stored(stored)
    detected, certain = conventions.detect(stored, as_stored)
    scale, toroidal = conventions.factors(detected if cocos is None else cocos)
    equilibrium = replace(
        as_stored,
        flux=lambda r, z: scale * as_stored.flux(r, z),
        psi_axis=scale * as_stored.psi_axis,
        psi_boundary=scale * as_stored.psi_boundary,
        f=from_table(toroidal * stored["fpol"]),
        p_prime=from_table(stored["pprime"] / scale),
        ff_prime=from_table(stored["ffprime"] / scale),
        cocos=cocos or (detected if certain else None),
    )
    if _has_better_current(abs(stored["cpasma"]), equilibrium):
        equilibrium = replace(equilibrium, stated_current=abs(stored["cpasma"]))
    equilibrium, warnings = repaired(equilibrium)
    warnings += _contradictions(equilibrium, as_stored, stored)
    if cocos is None and not certain:
        warnings.append(f"the file does not tell its convention. It is read as COCOS {detected}")
    if cocos and certain and (cocos + 1) // 2 != (detected + 1) // 2:
        warnings.append(
            f"the file's signs are those of COCOS {detected} or {detected + 1}, not {cocos}"
        )
    return replace(equilibrium, warnings=warnings)


def _has_better_current(header: float, of_map: Equilibrium) -> bool:
    """Whether the header's current beats the map's. Profiles that agree with the map outvote it."""
    mapped = abs(of_map.current)
    if not 0.1 * SAME_CURRENT < abs(header / mapped - 1) < SAME_CURRENT:
        return abs(header / mapped - 1) < SAME_CURRENT
    carried = abs(currents_of_profiles(of_map).sum())
    return bool(abs(carried - mapped) > 0.5 * abs(header - mapped))


def _as_stored(stored: Mapping[str, Any]) -> Equilibrium:
    reach = max(stored["rleft"], abs(stored["zmid"]))
    if min(stored["rdim"], stored["zdim"]) <= 1e-9 * reach or stored["rleft"] < 0:
        raise InputError("has a box of no size, or at negative R. Is it a G-EQDSK file?")
    low, high = stored["zmid"] - stored["zdim"] / 2, stored["zmid"] + stored["zdim"] / 2
    window = Window(stored["rleft"], stored["rleft"] + stored["rdim"], low, high)
    flat = is_flat_outside(stored["psi"])
    flux = spline_flux(window, continued(stored["psi"]) if flat else stored["psi"])
    extrema, saddles = critical_points(flux, window, stored["psi"].shape)
    if flat:
        saddles = saddles[:0]  # the file has none
    if not len(extrema):
        raise InputError("has a flux map with no magnetic axis in it")
    # Coils in the box are extrema too.
    given = np.array([stored["rmagx"], stored["zmagx"]])
    middle = given if window.holds(*given) else np.mean(np.reshape(window, (2, 2)), axis=1)
    axis = Point(*extrema[np.argmin(np.hypot(*(extrema - middle).T))].tolist())
    psi_axis = float(flux(*np.array(axis))[0])

    cell = max(stored["rdim"] / stored["nx"], stored["zdim"] / stored["ny"])
    found = [(float(flux(*saddle)[0]), Point(*saddle.tolist())) for saddle in saddles]
    found.sort(key=lambda pair: abs(pair[0] - psi_axis))
    psi_boundary, bounding = (
        stored["sibdry"],
        [one for one in found if in_sight(flux, axis, one[1])],
    )
    outwards = float(flux(*np.add(axis, [window.size / 50, 0]))[0]) - psi_axis
    levels = [(psi - psi_axis) / (psi_boundary - psi_axis or np.inf) for psi, _ in bounding]
    surrounds_axis = (psi_boundary - psi_axis) * outwards > outwards**2
    if not surrounds_axis or (levels and levels[0] < 1 + ON_SEPARATRIX):
        if not bounding:
            raise InputError(
                "has a boundary flux that is not one of its map, and no X-point to take"
            )
        psi_boundary = bounding[0][0]
    normalised = Normalised(flux, psi_axis, psi_boundary)
    near = [point for _, point in bounding if normalised(*np.array(point))[0] < FURTHEST_X_POINT]
    hidden = [
        point for _, point in found if abs(normalised(*np.array(point))[0] - 1) < HIDDEN_X_POINT
    ]
    near += hidden if near else []
    # Where the flux is flat, a spline's ripples split one saddle into several.
    x_points = [
        point
        for index, point in enumerate(near)
        if all(math.dist(point, lower) > 3 * cell for lower in near[:index])
    ]
    return Equilibrium(
        flux,
        window,
        axis,
        x_points,
        psi_axis,
        psi_boundary,
        f=from_table(stored["fpol"]),
        pressure=from_table(stored["pres"]),
        p_prime=from_table(stored["pprime"]),
        ff_prime=from_table(stored["ffprime"]),
        resolved_from=float(np.clip(normalised(*np.add(axis, [2 * cell, 0]))[0], 1e-4, 0.05)),
        stored=stored,
    )


def _contradictions(
    own: Equilibrium, as_stored: Equilibrium, stored: Mapping[str, Any]
) -> Iterator[str]:
    depth = abs(as_stored.psi_boundary - as_stored.psi_axis)
    table_q = abs(float(from_table(stored["qpsi"])(0.95)))
    for what, header, found, slack in (
        ("the plasma current in A", abs(stored["cpasma"]), abs(own.current), 0),
        ("R of the axis", stored["rmagx"], own.axis.r, 3e-4 * own.window.size),
        ("Z of the axis", stored["zmagx"], own.axis.z, 3e-4 * own.window.size),
        ("psi on the axis", stored["simagx"], as_stored.psi_axis, 2e-3 * depth),
        ("psi on the boundary", stored["sibdry"], as_stored.psi_boundary, 2e-3 * depth),
        ("q95", table_q, own.q(0.95), 0.03 * own.q(0.95)),
    ):
        if abs(header - found) > slack:
            problem = f"the file gives {what} as {header:.6g}, but its flux map has {found:.6g}"
            yield f"{problem}. Using the map"
    if not (stored["pprime"].any() or stored["ffprime"].any()):
        yield "the file's p' and FF' are zero, so they do not account for its current"
    elif abs((carried := currents_of_profiles(own).sum()) - own.current) > 0.03 * abs(own.current):
        yield (
            f"the file's p' and FF' carry {carried:.4g} A, but its current is {own.current:.4g} A"
        )
    if is_flat_outside(stored["psi"]):
        yield "the flux map is constant outside the plasma, so it has no true field there"
    elif not own.is_closed(1.0):
        yield "the boundary is not closed within the flux map, so the outer surfaces are cut off"
    if fault := stored.get("limiter_fault"):
        yield f"{fault}. It is read without its limiter"
    if stored["pres"].min() < -1e-6 * abs(stored["pres"]).max():
        yield f"the file's pressure falls to {stored['pres'].min():.3g} Pa"


def geqdsk_text(
    equilibrium: Equilibrium,
    shape: tuple[int, int] = (129, 129),
    title: str = "alfven",
    psi: Floats | None = None,
) -> str:
    """A G-EQDSK file in COCOS 1, with `shape` points along R and Z. The title has 48 characters.

    `psi` is a map over [R, Z] in place of the equilibrium's own. Without a stored limiter, the
    edge of the map is written as one.
    """
    from freeqdsk import geqdsk

    window, psi_n = equilibrium.window, np.linspace(0, 1, shape[0])
    edge, f = equilibrium.surface(1.0, 128), equilibrium.f(psi_n)
    if psi is None:
        psi = equilibrium.psi(*np.meshgrid(*window.axes(*shape), indexing="ij"))
    limiter = [equilibrium.stored.get(name) for name in ("rlim", "zlim")]
    if limiter[0] is None or not len(limiter[0]):
        limiter = list(window.ring.T)
    data: Any = {
        "rdim": window.r_max - window.r_min,
        "zdim": window.z_max - window.z_min,
        "rleft": window.r_min,
        "zmid": (window.z_min + window.z_max) / 2,
        "rcentr": edge.major_radius,
        "bcentr": f[-1] / edge.major_radius,
        "rmagx": equilibrium.axis.r,
        "zmagx": equilibrium.axis.z,
        "simagx": equilibrium.psi_axis,
        "sibdry": equilibrium.psi_boundary,
        "cpasma": equilibrium.current,
        "fpol": f,
        "pres": equilibrium.pressure(psi_n),
        "ffprime": equilibrium.ff_prime(psi_n),
        "pprime": equilibrium.p_prime(psi_n),
        "psi": psi,
        "qpsi": np.copysign(equilibrium.q(psi_n), equilibrium.current * f[-1]),
        "rbdry": np.append(edge.r, edge.r[0]),
        "zbdry": np.append(edge.z, edge.z[0]),
        **dict(zip(("rlim", "zlim"), limiter, strict=True)),
    }
    text = io.StringIO()
    geqdsk.write(data, text)
    printable = "".join(letter if " " <= letter <= "~" else " " for letter in title)
    return f"{printable:48.48}{0:4}{shape[0]:4}{shape[1]:4}\n" + text.getvalue().partition("\n")[2]


def write_geqdsk(
    path: str | os.PathLike[str],
    equilibrium: Equilibrium,
    shape: tuple[int, int] = (129, 129),
    title: str = "alfven",
) -> None:
    write_atomically(Path(path), geqdsk_text(equilibrium, shape, title))
