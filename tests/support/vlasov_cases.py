"""Changes to vlasov_plasma.toml that several tests share."""

from pathlib import Path

PLASMA = Path(__file__).with_name("vlasov_plasma.toml")

SHAPES = {
    "x": {"grid.ny": 1, "grid.nx": 13},
    "z": {"grid.nx": 1, "grid.ny": 1, "grid.nz": 11},
    "xy": {},
    "xz": {"grid.ny": 1, "grid.nz": 7},
    "xyz": {"grid.nx": 7, "grid.ny": 2, "grid.nz": 6},
}
LEVEQUE = {"numerics.scheme": "leveque"}
OPEN = {
    "grid.nx": 13,
    "grid.ny": 10,
    "boundaries": {
        "x_low": "inflow",
        "x_high": "outflow",
        "y_low": "frozen",
        "y_high": "outflow",
        "body": {"radius": 3e5, "centre": [1.5e6, 2e5, 1.2e6]},
    },
}


def box(blocks, speed, **more):
    """A cubic velocity grid."""
    return {"blocks": [blocks] * 3, **{f"v{axis}": [-speed, speed] for axis in "xyz"}, **more}


def alone(peaks, velocity, **more):
    """One population and nothing else: no fields, no electrons and no space."""
    ions = {"name": "ion", "velocity": velocity, "peaks": peaks, **more}
    return {"populations": [ions], "fields": {}, "background": {}, "ohm": {}, "grid": {}}
