"""Changes to pic_plasma.toml that several tests share."""

from pathlib import Path

PLASMA = Path(__file__).with_name("pic_plasma.toml")

DIMENSIONS = {1: {"grid.ny": 1}, 2: {}, 3: {"grid.nx": 12, "grid.ny": 7, "grid.nz": 6}}
VACUUM = {"species": [], "fields": {}}
SMOOTHED = {"smoothing.passes": 2}
EXTERNAL = {
    "fields.external.ex": "0.002 * cos(x)",
    "fields.external.ez": 0.001,
    "fields.external.by": "0.02 * sin(x)",
}


def faces(dimensions, fields, particles=None):
    """The same rules all round."""
    rules = {"fields": fields} | ({"particles": particles} if particles else {})
    return DIMENSIONS[dimensions] | {f"boundaries.{axis}": rules for axis in "xyz"[:dimensions]}


def every_kind_of_face(dimensions):
    rules = {
        "x_low": {"fields": "inflow"},
        "x_high": {"fields": "open", "wave_speed": 0.5},
        "y_low": {"fields": "conducting", "particles": "thermal"},
        "y_high": {"fields": "open"},
        "z_low": {"fields": "magnetic", "particles": "absorbing"},
        "z_high": {"fields": "conducting"},
    }
    used = {
        f"boundaries.{key}": rule for key, rule in rules.items() if key[0] in "xyz"[:dimensions]
    }
    return DIMENSIONS[dimensions] | used
