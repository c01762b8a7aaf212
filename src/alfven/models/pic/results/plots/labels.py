"""Axis labels, in the units of a case."""

from alfven.models.pic.keys.case import PicCase
from alfven.models.pic.results.analysis import reference_field, reference_particle
from alfven.parallel.subdomain import AXES


def time_label(case: PicCase) -> str:
    return rf"$\omega_{{p{reference_particle(case)}}} t$"


def length_label(case: PicCase, axis: int) -> str:
    return f"${AXES[axis]} / d_{reference_particle(case)}$"


def moment(case: PicCase, time: float) -> str:
    """The time of a snapshot; reconnection goes by the ions' gyrofrequency."""
    if case.diagnostics.sheets:
        return rf"$\Omega_i t$ = {time * reference_field(case):.4g}"
    return f"{time_label(case)} = {time:.4g}"


def record_label(name: str) -> str:
    if name.endswith("_density"):
        return f"density of {name.removesuffix('_density')}"
    return r"$\rho$" if name == "rho" else f"${name.replace('/', '_')}$"
