"""Recognises a Vlasiator deck, and translates its grid, time and field solver."""

import re
from collections.abc import Callable
from pathlib import Path

from alfven.models.hybrid_vlasov.deck import projects
from alfven.models.hybrid_vlasov.deck.draft import Draft
from alfven.models.hybrid_vlasov.deck.faces import read_boundaries
from alfven.models.hybrid_vlasov.deck.keys import Keys
from alfven.models.hybrid_vlasov.deck.magnetosphere import magnetosphere
from alfven.models.hybrid_vlasov.deck.output import read_output
from alfven.models.hybrid_vlasov.deck.populations import read_populations
from alfven.models.hybrid_vlasov.deck.shock import shock
from alfven.models.protocol import Deck
from alfven.parallel.subdomain import AXES

_SIGNATURE = re.compile(
    r"^[^\S\n]*(?:(project|ParticlePopulations|dynamic_timestep|propagate_field)[^\S\n]*="
    r"|\[?(gridbuilder|fieldsolver|vlasovsolver|\w{1,64}_vspace)[\].])",
    re.MULTILINE,
)
_CASE = re.compile(r"^[^\S\n]*model[^\S\n]*=", re.MULTILINE)
_NEVER = 1e12
"""The t_max, in s, from which a deck only says that there is no limit."""

PROJECTS: dict[str, Callable[[Draft], None]] = {
    "Alfven": projects.alfven,
    "Dispersion": projects.dispersion,
    "Flowthrough": projects.flowthrough,
    "Fluctuations": projects.fluctuations,
    "IPShock": shock,
    "Magnetosphere": magnetosphere,
    "MultiPeak": projects.multi_peak,
}


def read_deck(path: Path, text: str) -> Deck | None:
    """The case of a Vlasiator deck, or None if the text is something else."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    if len(set(_SIGNATURE.findall(text))) < 2 or _CASE.search(text):
        return None
    keys = Keys(text)
    _refuse_unsupported(keys)
    keys.check_names()

    draft = Draft(keys)
    draft.put("title", project := keys.word("project"), "project")
    for axis in AXES:
        draft.count(f"grid.n{axis}", f"gridbuilder.{axis}_length")
        draft.copy_list(f"grid.{axis}", (f"gridbuilder.{axis}_{end}" for end in ("min", "max")))
    _duration(draft)
    _step_limits(draft)
    _solvers(draft)
    _electrons(draft)
    read_populations(draft)
    read_boundaries(draft, path.parent)
    PROJECTS[project](draft)
    read_output(draft)
    keys.note_unused()
    return Deck(draft.tables, keys.notes, draft.sources)


def _refuse_unsupported(keys: Keys) -> None:
    if "project" in keys and (project := keys.word("project")) not in PROJECTS:
        cure = f"Choose from {', '.join(PROJECTS)}, or write the set-up as formulas in a case"
        raise keys.error("project", f"`{project[:40]}` is not supported. {cure}")
    if keys.integer("AMR.max_spatial_level"):
        raise keys.error("AMR.max_spatial_level", "mesh refinement is not supported. Use 0")
    for key, what in (
        ("PAD.enable", "pitch-angle diffusion"),
        ("vlasovsolver.accelerateMaxwellianBoundaries", "acceleration in inflow cells"),
    ):
        if keys.flag(key):
            raise keys.error(key, f"{what} is not supported. Use 0")
    for index, kind in enumerate(keys.words("boundaries.boundary")):
        if kind.lower() == "ionosphere":
            problem = "the ionosphere is not supported. Use Copysphere for a conducting body"
            raise keys.error("boundaries.boundary", problem, index)
    if keys.word("restart.filename"):
        problem = "Vlasiator's restart files cannot be read. Remove the key to start from t = 0"
        raise keys.error("restart.filename", problem)


def _duration(draft: Draft) -> None:
    keys, by_time, by_steps = draft.keys, "gridbuilder.t_max", "gridbuilder.timestep_max"
    draft.sources["time.end"] = keys.place(by_time)
    if (end := keys.number(by_time, _NEVER)) < _NEVER:
        draft.copy("time.end", by_time)
    if keys.flag("dynamic_timestep"):
        if by_steps in keys:
            draft.count("last_step", by_steps)
        if keys.number("gridbuilder.dt_ceil") > 0:
            draft.copy("time.max_step", "gridbuilder.dt_ceil")
        return
    step = draft.copy("time.step", "gridbuilder.dt")
    if step <= 0:
        raise keys.error("gridbuilder.dt", "must be above 0, or else use dynamic_timestep = 1")
    if by_steps in keys and (span := keys.integer(by_steps) * step) < end:
        draft.put("time.end", span, by_steps)


def _step_limits(draft: Draft) -> None:
    if "bailout.min_dt" in draft.keys:
        draft.copy("time.min_step", "bailout.min_dt")
    for ours, solver in (("courant", "vlasovsolver"), ("field_courant", "fieldsolver")):
        draft.copy_list(f"time.{ours}", (f"{solver}.minCFL", f"{solver}.maxCFL"))
    draft.copy("time.rotation", "vlasovsolver.maxSlAccelerationRotation")
    draft.count("time.acceleration_subcycles", "vlasovsolver.maxSlAccelerationSubcycles")
    draft.count("time.field_subcycles", "fieldsolver.maxSubcycles")


def _solvers(draft: Draft) -> None:
    keys = draft.keys
    draft.switch("numerics.translate", "propagate_vlasov_translation")
    draft.switch("numerics.accelerate", "propagate_vlasov_acceleration")
    draft.switch("numerics.advance_fields", "propagate_field")
    draft.switch("numerics.upwind", "fieldsolver.diffusiveEterms")
    if "fieldsolver.maxWaveVelocity" in keys:
        draft.copy("numerics.max_wave_speed", "fieldsolver.maxWaveVelocity")
    draft.copy("ohm.resistivity", "fieldsolver.resistivity")
    if "hallMinimumRho" in keys:
        draft.copy("ohm.least_density", "hallMinimumRho")
    order = keys.integer(hall := "fieldsolver.ohmHallTerm", most=2)
    draft.put("ohm.hall", order > 0, hall)
    if order == 1:
        draft.note("ohmHallTerm = 1 runs with the second-order Hall term, as 2 does")
    if hall not in keys and keys.flag("propagate_field"):
        draft.note(
            f"Faraday's law has no Hall term, as by default in Vlasiator. {hall} = 2 adds it"
        )


def _electrons(draft: Draft) -> None:
    if not draft.keys.integer("fieldsolver.ohmGradPeTerm"):
        return
    temperature = draft.copy("ohm.electrons.temperature", "fieldsolver.electronTemperature")
    index = draft.copy("ohm.electrons.index", "fieldsolver.electronPTindex")
    draft.copy("ohm.electrons.density", "fieldsolver.electronDensity")
    if temperature == 0 or index == 0:
        del draft.tables["ohm"]["electrons"]
        zero = "electronPTindex" if temperature else "electronTemperature"
        draft.note(f"ohmGradPeTerm is on, but gives no force while fieldsolver.{zero} is 0")
