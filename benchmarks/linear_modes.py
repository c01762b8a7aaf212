"""Times linear spectra of the Cyclone case beside CGYRO and stella, on one core.

    python benchmarks/linear_modes.py --cgyro COMMAND --stella EXECUTABLE

alfven has its default settings. The peers were tuned with hindsight, for each band of ky, to the
cheapest grid, step and end time that come within 2%, even if only because errors cancel. Where
that was too costly the setting is cheaper and less accurate, which favours the peer's time.

Times are CPU seconds of whole processes, less CGYRO's input parser. The error of a ky is the larger
of the growth rate's, relative to itself, and the frequency's, relative to |omega|.
"""

import argparse
import os
import statistics
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import cgyro
import stella
from timing import cpu_of_children, parse_arguments, run_alfven

T = TypeVar("T")

CASE_FOLDER = Path(__file__).parent / "cases"
KYS = tuple(round(0.1 + 0.04 * index, 2) for index in range(16))  # In CGYRO's units
TOLERANCE = 0.02
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# Otherwise MPICH with UCX takes 0.3 s to start, which is longer than an adiabatic ky.
QUICK_MPI_START = {
    "UCX_MEM_EVENTS": "no",
    "UCX_TLS": "self",
    "HWLOC_COMPONENTS": "-linux,-x86,-pci",
}


class CgyroBand(NamedTuple):
    kys: Sequence[float]
    n_energy: int
    n_xi: int
    n_theta: int
    n_radial: int
    e_max: float
    step: float
    end: float
    up_theta: float = 1.0


class StellaBand(NamedTuple):
    """One process takes all of its kys."""

    kys: Sequence[float]
    numerics: stella.Numerics
    end: float


class Case(NamedTuple):
    plasma: cgyro.Deck
    window: float
    """The share of a peer's run, at its end, over which omega is averaged."""
    converged: Sequence[complex]
    """In c_s/a, from alfven with a `linear.tolerance` of 0.005, or 0.01 with collisions.

    With collisions, alfven's error of the growth rate is 2 to 3% at the two lowest and highest ky.
    """
    cgyro_bands: Sequence[CgyroBand] = ()
    stella_bands: Sequence[StellaBand] = ()
    with_figures: bool = False


class Spectrum(NamedTuple):
    omegas: list[complex]
    seconds: list[float]
    """Of each ky. Those of one process share its time equally."""


def band(first: float, last: float) -> list[float]:
    return [ky for ky in KYS if first <= ky <= last]


def cyclone(*species: tuple[float, float, float], **keys: float) -> cgyro.Deck:
    """Each species is a charge, a mass and a density."""
    deck = {"EQUILIBRIUM_MODEL": 2, "RMIN": 0.5, "RMAJ": 1 / 0.36, "Q": 1.4, "S": 0.8}
    for number, (charge, mass, density) in enumerate(species, 1):
        one = {"Z": charge, "MASS": mass, "DENS": density, "TEMP": 1, "DLNNDR": 0.8, "DLNTDR": 2.49}
        deck |= {f"{key}_{number}": value for key, value in one.items()}
    return deck | {"N_SPECIES": len(species)} | keys


def explicit_drifts(
    nvpa: int, nmu: int, nzed: int, nperiod: int, step: float, scheme: str, width: float
) -> stella.Numerics:
    return stella.Numerics(
        nvpa, nmu, nzed, nperiod, step, {"explicit_algorithm": scheme}, {}, width
    )


def implicit_drifts(
    nvpa: int,
    nmu: int,
    nzed: int,
    step: float,
    width: float,
    v_max: tuple[float, float] = (2.5, 2.5),
    time_upwind: float = 0.0,
) -> stella.Numerics:
    """With kinetic electrons, stella's default upwinding lowers the growth rate by several %."""
    upwinding = {"zed_upwind": 0.0, "vpa_upwind": 0.0, "time_upwind": time_upwind}
    return stella.Numerics(
        nvpa, nmu, nzed, 1, step, {"drifts_implicit": True}, upwinding, width, *v_max
    )


ION, ELECTRON = (1, 1, 1), (-1, 0.0002724424, 1)
DEUTERIUM, CARBON = (1, 1, 0.88), (6, 6, 0.02)

CASES = {
    "adiabatic": Case(
        cyclone(ION, AE_FLAG=1, N_FIELD=1, COLLISION_MODEL=5, NU_EE=0),
        window=0.0,
        converged=(
            -0.05816 + 0.03233j,
            -0.08489 + 0.05238j,
            -0.11421 + 0.07444j,
            -0.14670 + 0.09422j,
            -0.18045 + 0.11136j,
            -0.21708 + 0.12488j,
            -0.25336 + 0.13520j,
            -0.29028 + 0.14147j,
            -0.32696 + 0.14302j,
            -0.36315 + 0.14132j,
            -0.39833 + 0.13607j,
            -0.43235 + 0.12761j,
            -0.46446 + 0.11615j,
            -0.49454 + 0.10212j,
            -0.52307 + 0.08612j,
            -0.54946 + 0.06881j,
        ),
        cgyro_bands=(
            CgyroBand(band(0.10, 0.14), 6, 10, 8, 3, e_max=4, step=1.0, end=71, up_theta=2),
            CgyroBand(band(0.18, 0.26), 5, 6, 8, 2, e_max=4, step=0.5, end=24),
            CgyroBand(band(0.30, 0.46), 7, 6, 10, 2, e_max=6, step=0.2, end=24, up_theta=2),
            CgyroBand(band(0.50, 0.58), 10, 6, 8, 3, e_max=7, step=1 / 6, end=30, up_theta=2),
            # Not within 2%: the drift resonance needs many more energies.
            CgyroBand(band(0.62, 0.70), 8, 12, 12, 3, e_max=8, step=0.08, end=14),
        ),
        stella_bands=(
            StellaBand(band(0.10, 0.14), explicit_drifts(24, 6, 10, 2, 1.0, "rk3", 1.0), end=65),
            StellaBand(band(0.18, 0.58), explicit_drifts(12, 8, 10, 1, 0.7, "rk2", 1.5), end=20),
            StellaBand(band(0.62, 0.70), explicit_drifts(16, 12, 12, 1, 0.5, "rk2", 2.5), end=11),
        ),
        with_figures=True,
    ),
    # At ky = 0.3, CGYRO is still 10% off after more than ten times as long as stella needs.
    "kinetic": Case(
        cyclone(ION, ELECTRON, N_FIELD=2, BETAE_UNIT=0.0009676),
        window=0.25,
        converged=(
            -0.04860 + 0.05527j,
            -0.07113 + 0.09560j,
            -0.09932 + 0.13829j,
            -0.13521 + 0.17704j,
            -0.17633 + 0.20908j,
            -0.22085 + 0.23378j,
            -0.26690 + 0.25063j,
            -0.31403 + 0.26014j,
            -0.36237 + 0.26143j,
            -0.40819 + 0.25788j,
            -0.45269 + 0.24904j,
            -0.49484 + 0.23562j,
            -0.53524 + 0.21826j,
            -0.57246 + 0.19797j,
            -0.60693 + 0.17594j,
            -0.63832 + 0.15224j,
        ),
        stella_bands=(
            # The first two are not within 2%: weaker modes still beat with the fastest.
            StellaBand([0.10], implicit_drifts(64, 6, 16, 0.05, 2.5, time_upwind=0.003), end=90),
            StellaBand([0.14], implicit_drifts(96, 4, 14, 0.06, 2.5, (2.5, 2.4)), end=64),
            StellaBand(band(0.18, 0.22), implicit_drifts(96, 4, 14, 0.06, 2.5, (2.5, 2.4)), 48.5),
            StellaBand(band(0.26, 0.34), implicit_drifts(56, 4, 12, 0.05, 1.0, (2.25, 2.4)), 25.5),
            StellaBand(band(0.38, 0.54), implicit_drifts(48, 4, 12, 0.06, 1.0, (2.25, 2.5)), 25),
            StellaBand(band(0.58, 0.70), implicit_drifts(48, 6, 16, 0.07, 1.0), end=40),
        ),
    ),
    # stella has not Sugama's operator. With either of its own, ky = 0.3 grows over 10% slower.
    "collisional": Case(
        cyclone(
            DEUTERIUM, ELECTRON, CARBON, N_FIELD=3, BETAE_UNIT=0.006, COLLISION_MODEL=4, NU_EE=0.1
        ),
        window=0.25,
        converged=(
            -0.06728 + 0.02211j,
            -0.10302 + 0.04598j,
            -0.14164 + 0.07133j,
            -0.18103 + 0.09721j,
            -0.22109 + 0.12059j,
            -0.26065 + 0.14117j,
            -0.29747 + 0.15583j,
            -0.33418 + 0.16335j,
            -0.36918 + 0.16778j,
            -0.40030 + 0.16722j,
            -0.43203 + 0.16306j,
            -0.46110 + 0.15513j,
            -0.48761 + 0.14399j,
            -0.51278 + 0.13052j,
            -0.53601 + 0.11490j,
            -0.55834 + 0.09812j,
        ),
        cgyro_bands=(
            # On four turns, a mode of tearing parity that fades on longer lines outgrows these.
            CgyroBand(band(0.10, 0.18), 6, 16, 8, 8, e_max=7, step=0.024, end=70),
            CgyroBand(band(0.22, 0.26), 6, 16, 10, 4, e_max=7, step=0.02, end=38),
            CgyroBand(band(0.30, 0.38), 6, 16, 10, 4, e_max=7, step=0.02, end=26),
            CgyroBand(band(0.42, 0.50), 6, 16, 10, 4, e_max=7, step=0.02, end=18),
            CgyroBand(band(0.54, 0.58), 8, 16, 10, 4, e_max=7, step=0.019, end=16),
            CgyroBand(band(0.62, 0.70), 8, 16, 10, 4, e_max=7, step=0.019, end=31),
        ),
    ),
}


def timed(work: Callable[[], T]) -> tuple[T, float]:
    """The result, and the CPU seconds of the processes that it started."""
    before = cpu_of_children()
    return work(), cpu_of_children() - before


def alfven_spectrum(name: str, *, figures: bool) -> tuple[Spectrum, str]:
    """Also gives the name of the CPU."""
    path = CASE_FOLDER / f"linear_{name}.toml"
    env = os.environ | {"ALFVEN_FIGURES": str(int(figures))}
    summary, seconds = timed(partial(run_alfven, path, "--threads=1", env=env))
    results = summary["results"]
    omegas = list(map(complex, results["frequency_cs_over_a"], results["growth_rate_cs_over_a"]))
    return Spectrum(omegas, [seconds / len(KYS)] * len(KYS)), summary["provenance"]["cpu"]


def cgyro_spectrum(command: str, case: Case) -> Spectrum:
    parsing = statistics.median(timed(partial(cgyro.parse_only, command))[1] for _ in range(9))
    spectrum = Spectrum([], [])
    for one in case.cgyro_bands:
        deck = {
            **case.plasma,
            "N_ENERGY": one.n_energy,
            "N_XI": one.n_xi,
            "N_THETA": one.n_theta,
            "N_RADIAL": one.n_radial,
            "E_MAX": one.e_max,
            "UP_THETA": one.up_theta,
            "DELTA_T": one.step,
            "MAX_TIME": one.end,
            "PRINT_STEP": round((0.5 if case.window else one.end) / one.step),
            "RESTART_STEP": 100000,
            "ERROR_TOL": 0.01,  # The default refuses steps that are long but stable.
            "FREQ_TOL": 1e-9,
        }
        for ky in one.kys:
            work = partial(cgyro.mean_omega, command, deck | {"KY": ky}, case.window * one.end)
            omega, seconds = timed(work)
            spectrum.omegas.append(omega)
            spectrum.seconds.append(seconds - parsing)
    return spectrum


def stella_spectrum(executable: Path, case: Case) -> Spectrum:
    spectrum = Spectrum([], [])
    for kys, numerics, end in case.stella_bands:
        deck = stella.namelist(case.plasma, kys, numerics, end, case.window * end)
        omegas, seconds = timed(partial(stella.run, executable, deck))
        spectrum.omegas.extend(omegas)
        spectrum.seconds.extend([seconds / len(kys)] * len(kys))
    return spectrum


def errors(spectrum: Spectrum, case: Case) -> list[tuple[float, float]]:
    """Of the growth rate and the frequency, by ky."""
    return [
        (omega.imag / converged.imag - 1, (omega.real - converged.real) / abs(converged))
        for omega, converged in zip(spectrum.omegas, case.converged, strict=True)
    ]


def report_by_ky(case: Case, spectra: Mapping[str, Spectrum]) -> None:
    print(f"{'':4}" + "".join(f"{label:>28}" for label in spectra))
    print(f"{'ky':4}" + f"{'CPU s':>10}{'growth':>8}{'frequency':>10}" * len(spectra))
    columns = [
        [
            f"{seconds:10.3f}{growth:+8.1%}{frequency:+10.1%}"
            for seconds, (growth, frequency) in zip(one.seconds, errors(one, case), strict=True)
        ]
        for one in spectra.values()
    ]
    for ky, *cells in zip(KYS, *columns, strict=True):
        print(f"{ky:4.2f}" + "".join(cells))


def report(case: Case, ours: Mapping[str, Spectrum], peers: Mapping[str, Spectrum]) -> None:
    fastest = min(sum(spectrum.seconds) for spectrum in peers.values())
    within = f"within {TOLERANCE:.0%}"
    print(f"{'':16}{'CPU s':>8}{'median error':>14}{'worst':>8}{within:>11}{'vs faster peer':>16}")
    for label, spectrum in {**ours, **peers}.items():
        seconds = sum(spectrum.seconds)
        larger = [max(map(abs, pair)) for pair in errors(spectrum, case)]
        count = f"{sum(error <= TOLERANCE for error in larger)} of {len(larger)}"
        print(
            f"{label:16}{seconds:8.2f}{statistics.median(larger):14.1%}{max(larger):8.1%}"
            f"{count:>11}{fastest / seconds:16.2f}"
        )


def best(runs: Sequence[Mapping[str, Spectrum]]) -> dict[str, Spectrum]:
    return {
        label: min((run[label] for run in runs), key=lambda spectrum: sum(spectrum.seconds))
        for label in runs[0]
    }


def compare(name: str, arguments: argparse.Namespace) -> None:
    case = CASES[name]
    ours: list[dict[str, Spectrum]] = [{} for _ in range(arguments.repeats)]
    peers: list[dict[str, Spectrum]] = [{} for _ in range(arguments.repeats)]
    # The codes take turns, so that a slow spell of the machine hits them all.
    for our_run, their_run in zip(ours, peers, strict=True):
        our_run["alfven"], cpu = alfven_spectrum(name, figures=False)
        if case.with_figures:
            our_run["alfven, figures"], _ = alfven_spectrum(name, figures=True)
        if case.cgyro_bands:
            their_run["CGYRO"] = cgyro_spectrum(arguments.cgyro, case)
        if case.stella_bands:
            their_run["stella"] = stella_spectrum(arguments.stella, case)
    print(f"{name}: {len(KYS)} ky on one core of {cpu}")
    if arguments.by_ky:
        report_by_ky(case, {"alfven": best(ours)["alfven"], **best(peers)})
    report(case, best(ours), best(peers))
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--cgyro", required=True, metavar="COMMAND", help="GACODE's cgyro script")
    parser.add_argument("--stella", required=True, type=Path, metavar="EXE", help="its executable")
    parser.add_argument("--by-ky", action="store_true", help="list each ky's time and errors")
    arguments = parse_arguments(parser, CASES)
    os.environ.update(ONE_THREAD | QUICK_MPI_START)
    for name in arguments.cases:
        compare(name, arguments)


if __name__ == "__main__":
    main()
