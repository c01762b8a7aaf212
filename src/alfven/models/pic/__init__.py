"""Energy-conserving semi-implicit particle-in-cell; see docs/pic.md."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from alfven.case.migrations import linear_tables
from alfven.case.overrides import flattened
from alfven.models.pic.keys.case import CHOSEN, PicCase
from alfven.models.protocol import Model, deferred, of_history

PHYSICS = {"constants", "grid", "species", "plasma", "fields", "boundaries", "diagnostics"}


class ResolvedPicCase(PicCase):
    """The keys, with the numerical defaults that the plasma asks for."""

    def dependent_keys(self) -> list[str]:
        opened = sorted({face.key for face in self.faces if face.fields == "open"})
        return [*CHOSEN, *(f"boundaries.{name}.wave_speed" for name in opened)]

    def dependent_defaults(self, wanted: list[str]) -> Iterator[tuple[str, float | str]]:
        """Profiles are read only if a wanted key depends on them."""
        closed = all(face.fields in ("periodic", "magnetic") for face in self.faces)
        if closed and any(
            sum(other.charge for other in self.species if other.density == one.density)
            for one in self.species
        ):
            yield "plasma.background", "uniform"
        axes = self.grid.dimensions
        drifts = any(one.drift[:axes] != [0] * axes for one in self.species)
        if drifts and {"smoothing.passes", "gauss.strength"} & set(wanted):
            yield from deferred(f"{__name__}.setup.flow", "numerical_defaults")(self)
        if self.species and any(key.endswith("wave_speed") for key in wanted):
            yield from deferred(f"{__name__}.setup.open_faces", "wave_speeds")(self)


def _fixed_keys(case: PicCase) -> dict[str, Any]:
    """The keys that a restart may not change. The solver, smoothing and correction may."""
    names = {"species": [species.name for species in case.species], "time.step": case.time.step}
    return names | flattened(case.model_dump(include=PHYSICS))


def _earlier_defaults(case: PicCase, stored: Mapping[str, Any]) -> dict[str, Any]:
    now = flattened(case.model_dump(include={"plasma", "smoothing", "gauss", "boundaries"}))
    values = {
        key: stored[key] for key in case.origin.chosen if stored.get(key, now[key]) != now[key]
    }
    values |= {"solver.centred_b": False, "fields.motional": False, "fields.allow_divergence": True}
    return values | linear_tables(case, stored)


MODEL = Model(
    name="pic",
    schema=ResolvedPicCase,
    folder=Path(__file__).parent,
    fixed_keys=_fixed_keys,
    earlier_defaults=_earlier_defaults,
    newer_columns=["momentum_*"],
    estimate=deferred(f"{__name__}.cost.estimate", "estimate"),
    start=deferred(f"{__name__}.simulation", "Simulation"),
    analyse=of_history(deferred(f"{__name__}.results.analysis", "analyse")),
    figures=deferred(f"{__name__}.results.plots", "figures"),
    read_deck=deferred(f"{__name__}.deck", "read_deck"),
    enlarged=lambda case, factor: {
        "grid.nx": case.grid.nx * factor,
        "grid.lx": case.grid.lx * factor,
    },
    timing_case=("double-harris", {}),
    headline=dict.fromkeys(("growth_rate", "frequency", "peak_reconnection_rate", "energy_drift")),
)
