"""The plasma and atoms of a divertor, in steady state: the job of SOLPS."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from alfven.case.migrations import stored_values
from alfven.errors import InputError
from alfven.models.edge.keys.case import EdgeCase
from alfven.models.edge.keys.geometry import DOUBLE_NULL_COLUMNS
from alfven.models.protocol import Model, deferred

MESH_KEYS = ["grid.nx", "single_null.wall", "single_null.private"]


class ResolvedEdgeCase(EdgeCase):
    """The keys, with the mesh's defaults that a tokamak's geometry asks for."""

    def dependent_keys(self) -> list[str]:
        return super().dependent_keys() + (MESH_KEYS if self.single_null else [])

    def dependent_defaults(self, wanted: list[str]) -> Iterator[tuple[str, float]]:
        yield from super().dependent_defaults(wanted)
        if not set(MESH_KEYS) & set(wanted):
            return
        try:
            domain = deferred(f"{__name__}.setup.geometry", "domain_of")(self.single_null)
        except InputError:  # refused with the mesh, unless a stored run's defaults cure it
            return
        yield "single_null.wall", domain.wall
        yield "single_null.private", domain.private[0] if domain.private else 0.99
        if len(domain.private) == 2:
            yield "grid.nx", DOUBLE_NULL_COLUMNS


def _fixed_keys(case: EdgeCase) -> dict[str, Any]:
    """The keys that a restart may not change. After any other, the state is a first guess."""
    return {"species": [one.element for one in case.species], "slab": case.slab is not None}


def _earlier_defaults(case: EdgeCase, stored: Mapping[str, Any]) -> dict[str, Any]:
    """A file's legs were 0.4 minor radii long, whatever its wall."""
    widths = ("single_null.wall", "single_null.private") if case.single_null else ()
    values = stored_values(stored, ("grid.nx", "grid.ny", "grid.stretch", *widths))
    if (given := case.single_null) and given.file and not given.vessel:
        from alfven.models.edge.setup.geometry import equilibrium_of
        from alfven.models.edge.setup.geometry.separatrix import USUAL_LEG

        with suppress(InputError):  # a run can be drawn without its file
            values["single_null.leg_length"] = (
                USUAL_LEG * equilibrium_of(given).boundary.minor_radius
            )
    return values


MODEL = Model(
    name="edge",
    schema=ResolvedEdgeCase,
    folder=Path(__file__).parent,
    fixed_keys=_fixed_keys,
    earlier_defaults=_earlier_defaults,
    estimate=deferred(f"{__name__}.cost.estimate", "estimate"),
    start=deferred(f"{__name__}.simulation", "Divertor"),
    analyse=deferred(f"{__name__}.results.analysis", "analyse"),
    figures=deferred(f"{__name__}.results.plots", "figures"),
    enlarged=lambda case, factor: {
        f"grid.{n}": round(getattr(case.grid, n) * factor**0.5) for n in ("nx", "ny")
    },
    timing_case=("single-null-divertor", {"grid.nx": 48}),
    takes_guess=True,
    foretells_time=False,
    headline=dict.fromkeys(("peak_heat_load", "Te_target", "flux_target", "n_up")),
)
