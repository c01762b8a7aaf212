"""The Magnetosphere project: dipoles, and a wind that blends into the inner body's plasma."""

from alfven.models.hybrid_vlasov.deck.draft import Draft, Species, along
from alfven.models.hybrid_vlasov.deck.faces import body_key
from alfven.parallel.subdomain import AXES

_TYPE = "Magnetosphere.dipoleType"
_LINES, _MIRRORED, _FADED = (1, 2), (2, 3), 4
_DISTANCES = {
    "diamond": "abs({0}) + abs({1}) + abs({2})",
    "cube": "max(abs({0}), abs({1}), abs({2}))",
    "sphere": "hypot({0}, {1}, {2})",
    "cylinder": "hypot({0}, {2})",
}


def magnetosphere(draft: Draft) -> None:
    keys = draft.keys
    draft.uniform_background(along("Magnetosphere.constBgB?"))
    for axis, key in zip(AXES, along("Magnetosphere.zeroOutDerivatives?"), strict=True):
        if not draft.resolves(axis) and not keys.flag(key):
            raise keys.error(key, f"only 1 is supported with one cell along {axis}")
    code = keys.integer(_TYPE, most=_FADED)
    for index in range(2 if code in _MIRRORED else 1):
        draft.put(f"background.dipoles[{index}].kind", "line" if code in _LINES else "point", _TYPE)
        draft.copy(f"background.dipoles[{index}].strength", "Magnetosphere.dipoleScalingFactor")
    if code in _MIRRORED:
        key = "Magnetosphere.dipoleMirrorLocationX"
        draft.put("background.dipoles[1].centre", [keys.number(key), 0.0, 0.0], key)
    if code == _FADED:
        _fade(draft)
    else:
        key = "Magnetosphere.noDipoleInSW"
        draft.put("background.dipoles_in_inflow", not keys.flag(key), key)
    for species in draft.species():
        _wind(draft, species)


def _fade(draft: Draft) -> None:
    """A = S m x r / r^3 + (1 - S) B_wind x r / 2, less the upright dipole of the background."""
    keys = draft.keys
    if not all(map(draft.resolves, AXES)):
        raise keys.error(_TYPE, "4 needs more than one cell along each axis. In 2-D, use 1 or 2")
    for ours, theirs in (
        ("strength", "ScalingFactor"),
        ("x_full", "XFull"),
        ("x_zero", "XZero"),
        ("tilt", "TiltPhi"),
        ("tilt_azimuth", "TiltTheta"),
        *((f"wind_b{axis}", f"InflowB{axis.upper()}") for axis in AXES),
    ):
        draft.constant(ours, f"Magnetosphere.dipole{theirs}")
    if keys.number("Magnetosphere.dipoleXZero") <= keys.number("Magnetosphere.dipoleXFull"):
        raise keys.error("Magnetosphere.dipoleXZero", "must be above dipoleXFull")
    draft.define(
        moment="-8e15 * strength",
        ramp="min(max((x_zero - x) / (x_zero - x_full), 0), 1)",
        fade="ramp**3 * (10 - 15 * ramp + 6 * ramp**2)",
        r_cubed="max(hypot(x, y, z), 6371.2)**3",
        mx="moment * fade * sin(tilt * pi / 180) * cos(tilt_azimuth * pi / 180)",
        my="moment * fade * sin(tilt * pi / 180) * sin(tilt_azimuth * pi / 180)",
        mz="moment * (fade * cos(tilt * pi / 180) - 1)",
    )
    for a, b, c in zip("xyz", "yzx", "zxy", strict=True):
        dipole, wind = f"m{b} * {c} - m{c} * {b}", f"wind_b{b} * {c} - wind_b{c} * {b}"
        draft.put(f"fields.a{a}", f"({dipole}) / r_cubed + (1 - fade) * ({wind}) / 2", _TYPE)


def _wind(draft: Draft, species: Species) -> None:
    keys, section = draft.keys, f"{species.theirs}_Magnetosphere"
    peak = f"{species.key}.peaks[0]"
    draft.copy(f"{peak}.density", f"{section}.rho")
    draft.copy_list(f"{peak}.velocity", along(f"{section}.V?0"))
    draft.temperature(f"{peak}.temperature", f"{section}.T")
    if (weight := _taper(draft, species)) is None:
        return
    places = {"rho": "density", "T": "temperature"}
    places |= {name: f"velocity[{index}]" for index, name in enumerate(along("V?0"))}
    for name, place in places.items():
        outside, inside = f"{section}.{name}", f"{species.theirs}_copysphere.{name}"
        if name in ("rho", "T"):
            inside = body_key(keys, species.theirs, name)
        if keys.number(inside) != keys.number(outside):
            wind = draft.constant(f"{species.name}_{name}", outside)
            body = draft.constant(f"{species.name}_body_{name}", inside)
            draft.put(f"{peak}.{place}", f"{wind} + ({body} - {wind}) * {weight}", outside)


def _taper(draft: Draft, species: Species) -> str | None:
    """Names the weight of the body's plasma, if it has any outside the body."""
    keys, name = draft.keys, species.name
    inner, outer = (
        f"{species.theirs}_Magnetosphere.taper{end}Radius" for end in ("Inner", "Outer")
    )
    if not 0 <= keys.number(inner) <= keys.number(outer):
        raise keys.error(inner, "must lie between 0 and taperOuterRadius")
    if not keys.number(outer):
        return None
    if (body := draft.tables["boundaries"].get("body")) is None:
        raise keys.error(outer, "needs an inner body. Add boundary = Copysphere, or use 0")
    if keys.number(outer) <= max(body["radius"], keys.number(inner)):
        raise keys.error(outer, "must be above copysphere.radius and taperInnerRadius, or be 0")
    offsets = [f"{a} - {c!r}" if c else a for a, c in zip(AXES, body["centre"], strict=True)]
    draft.define(distance=_DISTANCES[body["shape"]].format(*offsets))
    low = draft.constant(
        f"{name}_taper_inner", inner if keys.number(inner) else "copysphere.radius"
    )
    high = draft.constant(f"{name}_taper_outer", outer)
    share = f"min(max((distance - {low}) / ({high} - {low}), 0), 1)"
    draft.define(**{f"{name}_taper": f"(1 + cos(pi * {share})) / 2"})
    return f"{name}_taper"
