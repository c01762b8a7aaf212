"""Sets the edge model's profiles beside those measured in TCV-X21, in both directions of the field.

The data are those of Oliveira, Body et al., Nucl. Fusion 62, 096001 (2022), under CC BY 4.0.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np
from matplotlib.figure import Figure

import alfven
from alfven.array_types import Floats
from alfven.output.run import Run
from alfven.tokamak import Equilibrium, read_geqdsk

COLOURS = {"forward": "tab:blue", "reversed": "tab:red"}
UNITS = {"ne": ("$n_e$ ($10^{18}$ m$^{-3}$)", 1e18), "Te": ("$T_e$ (eV)", 1.0)}


class Place(NamedTuple):
    label: str
    diagnostic: str
    target: str | None


PLACES = (
    Place("outer midplane", "FHRP", None),
    Place("inner target", "HFS-LP", "inner"),
    Place("outer target", "LFS-LP", "outer"),
)


def measured(file: Path, place: Place, name: str) -> list[Floats]:
    """The distance from the separatrix at the outer midplane in cm, the values and their errors."""
    with h5py.File(file) as data:
        observed = data[f"{place.diagnostic}/observables"]
        own = observed[{"ne": "density", "Te": "electron_temp"}[name]]
        return [own[part][:] for part in ("Rsep_omp", "value", "error")]


def simulated(run: Run, equilibrium: Equilibrium, place: Place, name: str) -> tuple[Floats, Floats]:
    """Likewise. A row of the private region lies where its flux does at the midplane."""
    r, z = (run.fields[f"corner_{axis}"].to_numpy() for axis in "rz")
    midplane = int(r[0, len(r[0]) // 2].argmax())
    column = {None: midplane, "inner": 0, "outer": -1}[place.target]
    psi_n = equilibrium.psi_n(r[..., column], z[..., column]).mean(axis=0)
    outwards = np.linspace(-0.04, 0.04, 81)
    edge = equilibrium.boundary
    along = equilibrium.psi_n(edge.r.max() + outwards, edge.z[edge.r.argmax()])
    return 100 * np.interp(psi_n, along, outwards), run.fields[name].to_numpy()[:, column]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("equilibrium", type=Path, help="the G-EQDSK file of shot 65402")
    parser.add_argument("data", type=Path, help="the folder of TCV_forward_field.nc")
    parser.add_argument("-o", "--output", type=Path, default=Path("runs/tcv-x21"))
    arguments = parser.parse_args()
    equilibrium = read_geqdsk(arguments.equilibrium).to_separatrix()
    figure = Figure(figsize=(10, 5.5), layout="constrained")
    panels = figure.subplots(len(UNITS), len(PLACES), sharex=True)
    for field, colour in COLOURS.items():
        keys = {"single_null.file": str(arguments.equilibrium.resolve()), "drifts.field": field}
        case = Path(__file__).with_suffix(".toml")
        run = alfven.run(case, arguments.output / field, overrides=keys, restart=True, quiet=True)
        for row, (name, (label, unit)) in zip(panels, UNITS.items(), strict=True):
            for axes, place in zip(row, PLACES, strict=True):
                at, values, errors = measured(arguments.data / f"TCV_{field}_field.nc", place, name)
                ours_at, ours = simulated(run, equilibrium, place, name)
                axes.errorbar(at, values / unit, errors / unit, fmt=".", color=colour, alpha=0.5)
                axes.plot(ours_at, ours / unit, color=colour, label=field)
                axes.set(title=place.label, ylabel=label, xlim=(-1, 2.5))
                peak = ours[ours_at > 0].max() if place.target is None else ours.max()
                print(
                    f"{field:9}{place.label:15}{name} {peak:.3g}, measured {np.nanmax(values):.3g}"
                )
    for axes in panels[-1]:
        axes.set(xlabel="$R - R_{sep}$ at the midplane (cm)")
    panels[0, 0].legend()
    figure.savefig(arguments.output / "tcv-x21.png", dpi=90)


if __name__ == "__main__":
    main()
