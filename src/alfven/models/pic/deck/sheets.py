"""iPIC3D's current sheets, as formulas."""

from alfven.models.pic.deck.draft import Draft

_TOLERANCE = 0.2
"""The share by which pressure or current may miss Harris's equilibrium without a note."""

_PINCH_X = "-exp(-{p}**2 - {q}**2) * cos(w*{p}) * (2*{q}*cos(w*{q}) + w*sin(w*{q}))"
_PINCH_Y = "exp(-{p}**2 - {q}**2) * cos(w*{q}) * (2*{p}*cos(w*{p}) + w*sin(w*{p}))"
_TWO_SHEETS = "sech(eta1)**2 + sech(eta2)**2"
# +1, 0 or -1 as the top of a particle's cell lies below, at or above the middle of the box.
_DRIFT_SIGN = "sign(ny/2 - (floor(y/dy) + 1))"


def double_harris(draft: Draft) -> None:
    """Two Harris sheets, shifted by one cell, with a wave on the lower and a pinch on each."""
    _parameters(draft)
    constants = {
        "X": "x + dx",
        "Y": "y + dy",
        "xi1": "(X - lx/4) / delta",
        "xi2": "(X - 3*lx/4) / delta",
        "eta1": "(Y - ly/4) / delta",
        "eta2": "(Y - 3*ly/4) / delta",
        # Where a node lies on the cut, rounding decides: this is iPIC3D's order of operations.
        "inside": "X - lx/4 < lx/2 and Y - ly/4 < ly/2",
        "a": "4*pi * (X - lx/4) / lx",
        "b": "2*pi * (Y - ly/4) / ly",
        "wave_x": "inside * 2*pi/ly * cos(a) * sin(b)",
        "wave_y": "-inside * 4*pi/lx * sin(a) * cos(b)",
        **_pinch("pinch1", "xi1", "eta1"),
        **_pinch("pinch2", "xi2", "eta2"),
        "sheet": _TWO_SHEETS,
        "drift_sign": _DRIFT_SIGN,
    }
    bx = "B0x * (tanh(eta1) - tanh(eta2) - 1) + epsilon * B0x * (wave_x + pinch1_x - pinch2_x)"
    by = "B0y + epsilon * B0x * (wave_y + pinch1_y - pinch2_y)"
    _sheets(draft, constants, bx, by, heights=(0.25, 0.75), shift=-1)
    draft.put("fields.b_sampling", "nodes", "Case")
    _keep_divergence(draft)


def double_harris_hump(draft: Draft) -> None:
    """A Gaussian hump on each sheet. A centre takes the B of its lower corner."""
    _parameters(draft)
    constants = {
        "eta1": "(y - ly/4) / delta",
        "eta2": "(y - 3*ly/4) / delta",
        "p": "(x - dx/2 - lx/2) / (8*delta)",
        "q1": "(y - dy/2 - ly/4) / (4*delta)",
        "q2": "(y - dy/2 - 3*ly/4) / (4*delta)",
        "hump1": "2 * epsilon * B0x * exp(-p**2 - q1**2)",
        "hump2": "2 * epsilon * B0x * exp(-p**2 - q2**2)",
        "sheet": _TWO_SHEETS,
        "drift_sign": _DRIFT_SIGN,
    }
    bx = "B0x * (tanh(4*q1) - tanh(4*q2) - 1) - q1*hump1 + q2*hump2"
    _sheets(draft, constants, bx, "B0y + p * (hump1 - hump2)", heights=(0.25, 0.75), shift=0.5)
    _keep_divergence(draft)


def _keep_divergence(draft: Draft) -> None:
    draft.put("fields.allow_divergence", True, "Case")
    if draft.tables["constants"]["epsilon"]:
        draft.note("As in iPIC3D, the perturbation of this Case gives B a divergence")


def gem(draft: Draft, perturbed: bool = True) -> None:
    """One sheet, with a pinch at the centre of the box."""
    _thickness(draft, draft.keys.number("delta"), "delta")
    constants = {"eta": "(y - ly/2) / delta", "sheet": "sech(eta)**2"}
    bx, by = "B0x * tanh(eta)", "B0y"
    if perturbed:
        draft.put("constants.epsilon", 0.4, "Case")
        constants |= {"xi": "(x - lx/2) / delta", **_pinch("pinch", "xi", "eta")}
        bx, by = f"{bx} + epsilon * B0x * pinch_x", f"{by} + epsilon * B0x * pinch_y"
    _sheets(draft, constants, bx, by, heights=(0.5,), shift=0)


def custom_parameters(draft: Draft, *meanings: str) -> list[float]:
    keys = draft.keys
    if keys.integer("nparam", len(meanings)) < len(meanings):
        raise keys.error("nparam", f"must be {len(meanings)}, for {', '.join(meanings)}")
    return keys.array("custom_parameters", len(meanings), f"of {', '.join(meanings)}")


def _parameters(draft: Draft) -> None:
    epsilon, delta = custom_parameters(draft, "perturbation", "half-thickness")
    draft.put("constants.epsilon", epsilon, "custom_parameters")
    _thickness(draft, delta, "custom_parameters")


def _thickness(draft: Draft, delta: float, theirs: str) -> None:
    if delta <= 0:
        raise draft.keys.error(theirs, f"the sheet's half-thickness must be above 0, not {delta:g}")
    draft.put("constants.delta", delta, theirs)


def _pinch(name: str, p: str, q: str) -> dict[str, str]:
    return {
        "w": "pi/10",
        f"{name}_x": _PINCH_X.format(p=p, q=q),
        f"{name}_y": _PINCH_Y.format(p=p, q=q),
    }


def _sheets(
    draft: Draft,
    constants: dict[str, str],
    bx: str,
    by: str,
    heights: tuple[float, ...],
    shift: float,
) -> None:
    """Harris sheets at these fractions of the box's height, plus `shift` cells."""
    grid = draft.tables["grid"]
    if grid["ny"] < 2:
        raise draft.keys.error("nyc", "must be at least 2: the current sheets lie across y")
    field = draft.copy("constants.B0x", "B0x", 0.0)
    draft.copy("constants.B0y", "B0y", 0.0)
    for name, formula in constants.items():
        draft.put(f"constants.{name}", formula, "Case")
    draft.put("fields.bx", bx, "Case")
    draft.put("fields.by", by, "Case")

    pressure = current = 0.0
    for species in draft.tables["species"]:
        density, (u, _, w) = species["density"], species["drift"]
        if u or w:
            speed = species["thermal_speed"][1]
            pressure += density * species["mass"] * speed * speed
            current += density * species["charge"] * w
            species["density"] = f"{density!r} * sheet"
        if w and "drift_sign" in constants:
            species["drift"][2] = f"{w!r} * drift_sign"
    _note_imbalance(draft, field, pressure, current)

    lines = [grid["ly"] * ((height + shift / grid["ny"]) % 1) for height in heights]
    draft.put("diagnostics.sheets", lines, "Case")
    if field:
        draft.put("diagnostics.reference_field", abs(field), "B0x")


def _note_imbalance(draft: Draft, field: float, pressure: float, current: float) -> None:
    """Note a departure from Harris's sum(n T) = B^2 / 2 and sum(q n w) = -B / delta."""
    balances = {
        "pressure is {:.3g}, and B0x^2 / 2 is {:.3g}": (pressure, field * field / 2),
        "current is {:.3g}, and -B0x / delta is {:.3g}": (
            current,
            -field / draft.tables["constants"]["delta"],
        ),
    }
    if missed := [
        text.format(has, needs)
        for text, (has, needs) in balances.items()
        if abs(has - needs) > _TOLERANCE * abs(needs)
    ]:
        draft.note(f"The Harris sheet is far from equilibrium: its {'; its '.join(missed)}")
