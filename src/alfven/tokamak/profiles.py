"""A density or a temperature against a named flux label: a number, a formula or a table."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from alfven.array_types import Floats
from alfven.case.as_written import is_as_written
from alfven.case.conversion import LABELS, Units
from alfven.case.profile import Profile, ProfileFile, check_profile, evaluate, states_unit
from alfven.errors import InputError
from alfven.tokamak.labels import FluxLabels


class _Labels(dict[str, Floats]):
    """The flux labels by name. Each is computed only if a formula or a table asks for it."""

    def __init__(self, equilibrium: FluxLabels, psi_n: Floats, key: str) -> None:
        self._equilibrium, self._psi_n, self._key = equilibrium, psi_n, key

    def __iter__(self) -> Iterator[str]:
        return iter(LABELS)

    def __missing__(self, name: str) -> Floats:
        try:
            return self.setdefault(name, self._equilibrium.label(name, self._psi_n))
        except InputError as error:
            raise InputError(error.problem, error.key or self._key) from None


@dataclass(frozen=True)
class RadialProfile:
    """`RadialProfile("1e20 * (1 - rho_tor^2)", equilibrium)`, or with a `Path` for a table.

    A table's header names its label.
    """

    source: Profile | Path
    equilibrium: FluxLabels
    key: str = "profile"
    """The case's key, for error messages."""
    constants: Mapping[str, float | str] = field(default_factory=dict)
    unit: str | None = None
    """The unit to which a table is converted. By default the case key's, or else the file's own."""

    def __post_init__(self) -> None:
        check_profile(self.key, profile := self._profile, LABELS, self.constants)
        if isinstance(profile, ProfileFile) and len(axes := profile.read(LABELS)[0].axes) != 1:
            problem = f"names {' and '.join(axes)}. Keep the column of one label"
            raise InputError(f"{profile.file}: {problem}", self.key)

    @cached_property
    def _profile(self) -> Profile:
        given = ProfileFile(file=str(self.source)) if isinstance(self.source, Path) else self.source
        if self.unit and isinstance(given, ProfileFile):
            return given.in_units(Units(self.unit))
        return given

    def __call__(self, psi_n: ArrayLike) -> Floats:
        labels = _Labels(self.equilibrium, np.asarray(psi_n, np.float64), self.key)
        values = evaluate(self.key, self._profile, labels, self.constants)
        return np.array(np.broadcast_to(values, np.shape(psi_n)))

    def logarithmic_slope(self, psi_n: float) -> float:
        """The derivative of the profile's logarithm with respect to psi_n."""
        step = 1e-4 * min(psi_n, 1 - psi_n)
        low, here, high = self([psi_n - step, psi_n, psi_n + step])
        if here <= 0:
            raise InputError(f"is {here:g} at psi_n = {psi_n:g}, and must be above 0", self.key)
        return float((high - low) / (2 * step * here))

    @property
    def states_unit(self) -> bool:
        return states_unit(self._profile, LABELS)

    def peak(self, psi_n: float) -> float:
        """The largest value of a table, or of a formula from `psi_n` to 0.1 further in.

        A formula may be a fit to a pedestal, which means nothing in the core. A run that
        takes its tables as they are written was judged on its surface alone, and still is.
        """
        if is_as_written():
            return float(self(psi_n))
        if isinstance(profile := self._profile, ProfileFile):
            table, factor = profile.read(LABELS)
            return float((factor * table.values).max())
        with suppress(InputError):
            return float(self(np.linspace(max(psi_n - 0.1, 0), psi_n, 11)).max())
        return float(self(psi_n))
