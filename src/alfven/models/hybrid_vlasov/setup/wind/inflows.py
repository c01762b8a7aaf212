"""The inflows of a case as the solver takes them: on the run's clock, and free of divergence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from alfven.array_types import Floats
from alfven.case.as_written import is_as_written
from alfven.errors import InputError
from alfven.models.hybrid_vlasov.keys.case import ENDLESS, LAYERS, VlasovCase
from alfven.models.hybrid_vlasov.keys.dates import unix_time
from alfven.models.hybrid_vlasov.keys.population import FACES
from alfven.models.hybrid_vlasov.setup.sampling import Cells, on_face, spread_places
from alfven.models.hybrid_vlasov.setup.wind.file import Wind, read_wind
from alfven.models.hybrid_vlasov.setup.wind.spacecraft import CALENDAR
from alfven.parallel.subdomain import AXES

MOST_NORMAL_CHANGE = 0.05
"""The change of the normal field, over the wind's strongest B, that is silently dropped."""


@dataclass
class FaceInflow:
    key: str
    table: Floats
    interval: float
    dated: bool = False
    gaps: Sequence[float] = ()
    notes: list[str] = field(default_factory=list)

    def until(self, end: float) -> Floats:
        """The rows that a run sees, with one for its start and one for its end."""
        time = self.table[:, 0]
        seen = [0.0, *time[(time > 0) & (time < end)], end]
        return np.column_stack([seen, *(np.interp(seen, time, x) for x in self.table.T[1:])])


class Inflows:
    """The winds at the inflow faces. Refuses one that cannot enter the box."""

    def __init__(self, case: VlasovCase) -> None:
        self._case = case
        self.of: list[dict[int, FaceInflow]] = [
            dict(self._read(index)) for index in range(len(case.populations))
        ]
        """The wind of each population, by face."""
        if is_as_written():  # Version 0.1.0 began this run, and took the rows as they are.
            return
        self._set_clocks()
        if len({face // 2 for face in self.of[0]}) == 1:
            for face, inflow in self.of[0].items():
                self._hold_normal_field(face, inflow)

    def _read(self, index: int) -> Iterator[tuple[int, FaceInflow]]:
        for face, rule in enumerate(self._case.boundaries.faces):
            found = self._case.populations[index].inflow_at(FACES[face])
            if found and rule == "inflow":
                key, given = f"populations[{index}].inflows[{found[0]}]", found[1]
                wind = (
                    Wind(given.rows)
                    if given.rows
                    else read_wind(Path(str(given.file)), f"{key}.file")
                )
                dated, notes = wind.rows[0][0] >= CALENDAR, [f"{key}.file {x}" for x in wind.notes]
                yield (
                    face,
                    FaceInflow(key, np.array(wind.rows), given.interval, dated, wind.gaps, notes),
                )

    def _all(self) -> list[FaceInflow]:
        return [inflow for faces in self.of for inflow in faces.values()]

    def _set_clocks(self) -> None:
        """Put the tables on the run's clock. By default it starts once all dated ones have."""
        start = self._case.time.start
        if isinstance(start, str):
            start = unix_time(start)
        elif start is None:
            start = max((one.table[0, 0] for one in self._all() if one.dated), default=CALENDAR)
        for inflow in self._all():
            first, last = inflow.table[[0, -1], 0]
            is_far = first > max(self._case.end_time, 100 * (last - first)) and last > first
            if is_far and not inflow.dated and self._case.time.start is None:
                raise InputError(
                    f"runs from t = {first:.10g} to {last:.10g} s, long after the run's end. Set "
                    f"time.start = {first:.10g}, or give the times their unit, as in t[d]",
                    inflow.key,
                )
            if inflow.dated == (start >= CALENDAR):
                if (inflow.dated and start < first) or start > last > first:
                    side = (
                        f"{first - start:.6g} s before"
                        if start < first
                        else f"{start - last:.6g} s after"
                    )
                    raise InputError(
                        f"is {side} the rows of {inflow.key}. Choose a time among them",
                        "time.start",
                    )
                inflow.table[:, 0] -= start
                inflow.gaps = [time - start for time in inflow.gaps]
            elif inflow.dated:
                raise InputError(
                    f"must be a date or a Unix time, as those of {inflow.key} are", "time.start"
                )

    def _on_face(self, face: int, table: str) -> Floats:
        """The mean over a face of the B that `[fields]` or `[background]` gives as such."""
        case, axis = self._case, face // 2
        places = spread_places(case.grid.cells, 2**12)
        places[:, axis] = case.grid.cells[axis] - LAYERS if face % 2 else LAYERS
        cells, given = Cells(case, places), getattr(case, table)
        return np.array(
            [
                cells.scalar(f"{table}.b{a}", getattr(given, f"b{a}"), on_face(axis)).mean()
                for a in AXES
            ]
        )

    def _hold_normal_field(self, face: int, inflow: FaceInflow) -> None:
        """Keep the normal B, since with div B = 0 a uniform wind cannot change a face's flux."""
        case, axis = self._case, face // 2
        seen, held = inflow.until(case.end_time)[:, 6:], self._on_face(face, "fields")[axis]
        low, high = seen[:, axis].min(), seen[:, axis].max()
        allowed = MOST_NORMAL_CHANGE * np.hypot.reduce(seen, axis=1).max()
        inflow.table[:, 6 + axis] = held
        if (
            not (allowed and case.numerics.advance_fields)
            or max(high - held, held - low) <= allowed
        ):
            return
        name, steady = f"b{AXES[axis]}", high - low <= 2 * allowed
        wanted = f"of {(low + high) / 2:.3g} T" if steady else f"from {low:.3g} to {high:.3g} T"
        problem = (
            f"has a {name} {wanted}, but div B = 0 keeps {name} at {FACES[face]} as fields.{name} "
            f"has it, {held:.3g} T"
        )
        wanders_round_it = inflow.dated and low - allowed <= held <= high + allowed
        if case.boundaries.hold_normal_field or wanders_round_it:
            inflow.notes.append(f"{inflow.key} {problem}")
            return
        cure = f"Set fields.{name} = {(low + high) / 2:.3g}"
        if not (steady or inflow.dated):
            cure = f"Make {name} constant"
        raise InputError(
            f"{problem}. {cure}, or let that be with boundaries.hold_normal_field = true",
            inflow.key,
        )

    def warnings(self) -> Iterator[str]:
        end = self._case.end_time
        for inflow in self._all():
            yield from inflow.notes
            time = inflow.table[:, 0]
            used = time[
                max(np.searchsorted(time, 0, "right") - 1, 0) : np.searchsorted(time, end) + 1
            ]
            if gaps := np.isin(used, inflow.gaps).sum():
                yield (
                    f"{inflow.key}.file has fill values in {gaps} of the {len(used)} rows that the "
                    "run uses. The wind is interpolated across them"
                )
            if len(time) > 1 and time[0] >= end > 1e-90:
                yield (
                    f"{inflow.key} begins at t = {time[0]:g} s, after the run's end, so the wind "
                    f"never changes. Set time.start = {time[0]:g}"
                )
            if inflow.dated and 0 < time[-1] < end < ENDLESS:
                yield f"{inflow.key} ends at t = {time[-1]:g} s, and the wind stays as it is then"
        for face, inflow in self.of[0].items():
            yield from self._field_warnings(face, inflow)

    def _field_warnings(self, face: int, inflow: FaceInflow) -> Iterator[str]:
        boundaries, seen = self._case.boundaries, inflow.until(self._case.end_time)[:, 6:]
        background, inside = (self._on_face(face, table) for table in ("background", "fields"))
        if np.dot(seen[0] - inside, background) > 0.1 * np.dot(background, background):
            total = ", ".join(f"{1e9 * b:.3g}" for b in seen[0] + background)
            yield (
                f"the B of {inflow.key} adds to the background, so the wind at {FACES[face]} has "
                f"({total}) nT. If both are meant as the whole field, take it out of one"
            )
        beside = {rule for other, rule in enumerate(boundaries.faces) if other // 2 != face // 2}
        outflow_wins = boundaries.precedence.index("outflow") < boundaries.precedence.index(
            "inflow"
        )
        if outflow_wins and beside & {"outflow", "frozen"} and np.ptp(seen, axis=0).any():
            yield (
                f"boundaries.precedence gives the corners of {FACES[face]} to an outflow, so the "
                'changes of the wind\'s B make a false field there. Put "inflow" first'
            )
