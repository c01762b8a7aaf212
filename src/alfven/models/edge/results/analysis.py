"""The last row of the history, as the balances and the values upstream and on the target."""

import math
from collections.abc import Iterator
from typing import Any

from alfven.models.edge.keys.case import EdgeCase
from alfven.models.edge.results.ledger import POWER_SINKS
from alfven.models.protocol import Results
from alfven.output.run import Run

COLDEST_UPSTREAM, MOST_BAFFLED = 1.0, 0.3
MOST_RETURNS = 1000
"""The most returns from the wall to be trusted: no recycling is known that precisely."""
MOST_MISMATCH = 0.1
"""The allowed mismatch of the Monte-Carlo and fluid ionisation, unless noise explains more."""


def analyse(case: EdgeCase, run: Run) -> Results:
    row = {name: float(values[-1]) for name, values in run.columns.items()}
    values: dict[str, Any] = {k: x for k, x in row.items() if k not in ("step", "time", "dt")}
    values |= {name: bool(row[name]) for name in ("converged", "unstable")}
    if run.snapshot_steps:
        fields = run.plain_fields
        profiles = (name for name in fields if name.startswith(("inner_", "outer_", "second_")))
        values |= fields.attrs.get("geometry", {}) | fields.attrs.get("baffles", {})
        if row["converged"]:
            values |= _errors(row, fields.attrs.get("earlier_probes", []))
        values |= {name: fields[name].tolist() for name in profiles}
        for key in ("sinks", "leaked"):
            values |= {f"{key}_{name}": x for name, x in fields.attrs.get(key, {}).items()}
        values |= {"pumps": fields.attrs["pumps"]} if "pumps" in fields.attrs else {}
    warnings = [*_warnings(case, row), *_doubts(values), *_trapped(case, run, row)]
    return Results(values, list(_table(case, values)), warnings)


def _errors(row: dict[str, float], earlier: list[dict[str, float]]) -> dict[str, float]:
    """How far each probe has come from the mesh before, or in the last passes of kinetic atoms."""
    names, known = earlier[0] if earlier else (), [probes for probes in earlier if probes]
    return {f"{name}_error": max(abs(row[name] - x[name]) for x in known) for name in names}


def _doubts(values: dict[str, Any]) -> Iterator[str]:
    if not values["converged"]:
        return
    if values["Te_up"] < COLDEST_UPSTREAM:
        yield f"the plasma has only {values['Te_up']:.2g} eV upstream. Are the powers in W?"
    elif (
        share := values.get("power_baffles", 0) / (values["power_in"] or math.inf)
    ) > MOST_BAFFLED:
        yield (
            f"{share:.0%} of the power lands beyond a baffle's nose, in rows that the targets' "
            "profiles do not show and that are coarse where they end. Raise grid.nx and grid.ny "
            "to check peak_baffle_load"
        )


def _trapped(case: EdgeCase, run: Run, row: dict[str, float]) -> Iterator[str]:
    """Impurities whose amount is set by how perfectly the walls return them."""
    returns = run.plain_fields.attrs.get("wall_returns", {}) if run.snapshot_steps else {}
    for index, one in enumerate(case.species):
        times = returns.get(one.element, 0) / (row[f"fuelled_{one.element}"] or math.inf)
        if row["converged"] and index >= case.hydrogens and times > MOST_RETURNS:
            yield (
                f"each atom of {one.element} returns from the walls {times:.0f} times, so a wall "
                f"that kept 1 in {times:.0f} would about halve its density. "
                f"Check species[{index}].wall_recycling"
            )


def _table(case: EdgeCase, row: dict[str, Any]) -> Iterator[list[str]]:
    def power(label: str, key: str) -> list[str]:
        return [label, f"{row[key]:.4g} W", f"{row[key] / (row['power_in'] or math.nan):.1%}"]

    def rough(key: str) -> str:
        error = row.get(f"{key}_error")
        return f"{row[key]:.4g}" + ("" if error is None else f" +- {error:.1g}")

    yield ["quantity", "value", ""]
    for place, label in (("up", "upstream"), ("target", "on the target")):
        temperatures = f"Te {rough(f'Te_{place}')} eV, Ti {rough(f'Ti_{place}')} eV"
        yield [label, f"{rough(f'n_{place}')} /m^3", temperatures]
    yield ["peak heat load", f"{rough('peak_heat_load')} W/m^2", ""]
    if "power_baffles" in row:
        yield [
            "  on the baffles",
            f"{row['peak_baffle_load']:.4g} W/m^2",
            f"{row['power_baffles']:.4g} W",
        ]
    yield ["ions on the targets", f"{rough('flux_target')} /s", ""]
    yield ["power in", f"{row['power_in']:.4g} W", f"closes to {abs(row['power_error']):.0e}"]
    for key, label in POWER_SINKS.items():
        yield power(f"  {label}", key)
        if key == "power_radiated" and len(case.species) > 1:
            yield from (power(f"    by {e.element}", f"radiated_{e.element}") for e in case.species)
    for k, pump in enumerate(row.get("pumps", [])):
        yield [
            f"pumps[{k}]",
            f"{sum(pump['pumped'].values()):.4g} /s",
            f"{pump['pressure']:.3g} Pa",
        ]
    for name in (one.element for one in case.species):
        error = abs(row[f"particle_error_{name}"])
        yield [f"{name} in", f"{row[f'fuelled_{name}']:.4g} /s", f"closes to {error:.0e}"]
        for place, rate in row.get(f"sinks_{name}", {}).items():
            if rate > 1e-9 * row[f"absorbed_{name}"]:
                yield [
                    f"  to the {place}",
                    f"{rate:.4g} /s",
                    f"{rate / row[f'absorbed_{name}']:.1%}",
                ]
        if row["passes"]:
            flown = f"{row[f'flown_{name}']:.4g} +- {row[f'flown_error_{name}']:.1g} /s"
            yield [
                "  ionised in the last trajectories",
                flown,
                f"plasma: {row[f'ionised_{name}']:.4g}",
            ]


def _warnings(case: EdgeCase, row: dict[str, float]) -> Iterator[str]:
    if not row["converged"]:
        yield f"this is not a steady state yet: the last step changed it by {row['change']:.1g}"
    plain = not (case.impure or row["passes"])
    if row["converged"] and plain and row["change"] >= case.solver.tolerance:
        yield (
            f"the plasma is steady to about {row['change']:.0e}, not to solver.tolerance: where it "
            "is collisionless, the flux limits switch to and fro"
        )
    if row["converged"] and row["unstable"]:
        yield "this steady state is unstable, so the plasma may oscillate. Try another [initial]"
    if row["converged"] and row["mismatch"] > max(3 * row["noise"], MOST_MISMATCH):
        yield (
            f"the atoms' last trajectories miss the plasma by {row['mismatch']:.0%}, so it may "
            "not be steady. Raise grid.nx or neutrals.passes"
        )
    if row["noise"] > 0.1:
        yield f"the atoms' sources have {row['noise']:.0%} of noise. Raise neutrals.histories"
