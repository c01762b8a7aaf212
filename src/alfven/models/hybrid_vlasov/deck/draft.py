"""A hybrid-Vlasov case while a Vlasiator deck is translated."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from alfven.case.draft import CaseDraft
from alfven.models.hybrid_vlasov.deck.keys import Keys


class Species(NamedTuple):
    key: str
    """The population's table in the case."""
    name: str
    """Its name in the case, which also begins the names of its constants."""
    theirs: str
    """Its name in the deck."""


def along(pattern: str, axes: str = "XYZ") -> list[str]:
    """A key for each axis, in the place of the last ?."""
    return [axis.join(pattern.rsplit("?", 1)) for axis in axes]


class Draft(CaseDraft[Keys]):
    model = "hybrid-vlasov"

    def species(self) -> Iterator[Species]:
        for index, theirs in enumerate(self.keys.populations):
            name = re.sub(r"\W", "_", theirs.replace("+", "p").replace("-", "m"), flags=re.ASCII)
            yield Species(f"populations[{index}]", re.sub(r"^(?=[\d_])", "ion", name), theirs)

    def resolves(self, axis: str) -> bool:
        return bool(self.tables["grid"][f"n{axis}"] > 1)

    def copy_list(self, key: str, theirs: Iterable[str]) -> None:
        for index, source in enumerate(theirs):
            self.copy(f"{key}[{index}]", source)
            self.sources.setdefault(key, self.keys.place(source))

    def constant(self, name: str, theirs: str) -> str:
        """Names a number of the deck, for formulas."""
        self.copy(f"constants.{name}", theirs)
        return name

    def length(self, name: str, theirs: str) -> str:
        """A constant that formulas divide by."""
        if self.keys.number(theirs) == 0:
            raise self.keys.error(theirs, "cannot be 0. Give a length in m")
        return self.constant(name, theirs)

    def define(self, **values: float | str) -> None:
        for name, value in values.items():
            self.put(f"constants.{name}", value, "project")

    def mass(self, species: Species) -> str:
        """Names its mass in kg, and mu0."""
        mass = self.tables["populations"][self.keys.populations.index(species.theirs)]["mass"]
        self.define(mu0=1.25663706e-6, m_p=1.67262158e-27)
        self.define(**{f"{species.name}_mass": f"{mass!r} * m_p"})
        return f"{species.name}_mass"

    def temperature(self, key: str, theirs: str) -> None:
        if self.copy(key, theirs) <= 0:
            raise self.keys.error(theirs, "must be above 0. Give a temperature in K")

    def uniform_background(self, theirs: Iterable[str]) -> None:
        for axis, source in zip("xyz", theirs, strict=True):
            self.copy(f"background.b{axis}", source)
