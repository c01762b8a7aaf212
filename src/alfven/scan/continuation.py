"""The order in which a scan's points run, where each can start from its neighbour's state."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

from alfven.case.schema import Case
from alfven.driver.recorder import fixed_keys
from alfven.models.registry import find_model
from alfven.scan.table import Point


class Continuation:
    """Chains of runs, by their numbers. Those of a chain differ only in the first varied key."""

    def __init__(
        self, of_run: Mapping[int, Sequence[Point]], cases: Mapping[int, Case], together: bool
    ) -> None:
        chains: dict[object, list[int]] = {}
        for number, (point, *_) in of_run.items():
            case = cases[number]
            others = [] if together else list(point.values.values())[1:]
            linked = find_model(case.model).takes_guess and case.checkpoint.at_end
            chains.setdefault(repr((others, fixed_keys(case))) if linked else number, []).append(
                number
            )
        self._chains = list(chains.values())

    def waves(self, to_do: Sequence[int]) -> list[list[int]]:
        """The runs that may go at once, each with those before it in its chain."""
        wanted = set(to_do)
        left = ([number for number in chain if number in wanted] for chain in self._chains)
        return [[n for n in wave if n is not None] for wave in zip_longest(*left)]

    def before(self, number: int) -> list[int]:
        """The runs before this one in its chain, the nearest first."""
        chain = next(chain for chain in self._chains if number in chain)
        return chain[: chain.index(number)][::-1]
