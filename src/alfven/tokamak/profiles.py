"""A density or a temperature against a named flux label: a number, a formula or a table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from alfven.case.profile import Profile, ProfileFile, check_profile, evaluate
from alfven.case.table_file import read_table
from alfven.errors import InputError
from alfven.tokamak.equilibrium import LABELS, Equilibrium
from alfven.tokamak.flux import Floats


class _Labels(dict[str, Floats]):
    """Each is worked out only if a formula asks for it."""

    def __init__(self, equilibrium: Equilibrium, psi_n: Floats) -> None:
        self._equilibrium, self._psi_n = equilibrium, psi_n

    def __missing__(self, name: str) -> Floats:
        return self.setdefault(name, self._equilibrium.label(name, self._psi_n))


@dataclass(frozen=True)
class RadialProfile:
    """`RadialProfile("1e20 * (1 - rho_tor^2)", equilibrium)`, or with a `Path` for a table.

    A table's header names its label. It is interpolated smoothly, so that it has a gradient.
    """

    source: Profile | Path
    equilibrium: Equilibrium
    key: str = "profile"
    """For messages."""
    constants: Mapping[str, float | str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if isinstance(self.source, Path | ProfileFile):
            self(0.5)
        else:
            check_profile(self.key, self.source, LABELS, self.constants)

    def __call__(self, psi_n: ArrayLike) -> Floats:
        labels = _Labels(self.equilibrium, np.asarray(psi_n, np.float64))
        if isinstance(self.source, Path | ProfileFile):
            given = (
                ProfileFile(file=str(self.source)) if isinstance(self.source, Path) else self.source
            )
            try:
                return given.factor * _from_table(Path(given.file), labels, given.variable)
            except InputError as error:
                raise InputError(f"{given.file}: {error.problem}", self.key) from None
        return np.broadcast_to(
            evaluate(self.key, self.source, labels, self.constants), np.shape(psi_n)
        )

    def logarithmic_slope(self, psi_n: float) -> float:
        """d ln / d psi_n."""
        step = 1e-4 * min(psi_n, 1 - psi_n)
        low, here, high = self([psi_n - step, psi_n, psi_n + step])
        if here <= 0:
            raise InputError(f"is {here:g} at psi_n = {psi_n:g}, and must be above 0", self.key)
        return float((high - low) / (2 * step * here))


def _from_table(path: Path, labels: _Labels, variable: str | None) -> Floats:
    from scipy.interpolate import Akima1DInterpolator

    table = read_table(path, LABELS, variable)
    if len(table.axes) != 1:
        raise InputError(f"names {' and '.join(table.axes)}. Keep the column of one label")
    ((name, points),) = table.axes.items()
    linear = table(labels)  # which refuses what lies beyond the table
    if len(points) < 3:
        return linear
    smooth = Akima1DInterpolator(points, table.values, method="makima")
    return np.asarray(smooth(np.clip(labels[name], points[0], points[-1])))
