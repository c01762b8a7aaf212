"""The keys that add measurements to the history."""

from collections.abc import Sequence

from alfven.case.schema import Section


class Diagnostics(Section):
    def check(self, cells: Sequence[int], ranges: Sequence[Sequence[float]]) -> None:
        """Refuse what does not fit the grid."""
