"""What a deck asks to have written, and when."""

from alfven.models.pic.deck.draft import Draft
from alfven.models.pic.keys.case import Quantity

NEVER = 10**9
"""Steps between outputs that are off. It leaves the first and last step, however long the run."""

_TAGS: dict[str, Quantity] = {
    "E": "E",
    "B": "B",
    "J": "J",
    "rho": "rho",
    "J_s": "current",
    "rho_s": "density",
    "pressure": "pressure",
    "E_flux": "energy_flux",
}


def read_output(draft: Draft, classic: bool) -> None:
    keys = draft.keys
    fields = keys.integer("FieldOutputCycle", 100)
    history = keys.integer("DiagnosticsOutputCycle", fields)
    draft.put("output.snapshot_steps", fields if fields > 0 else NEVER, "FieldOutputCycle")
    draft.put("output.history_steps", history if history > 0 else NEVER, "DiagnosticsOutputCycle")
    _quantities(draft)
    _particles(draft, classic)
    precision = keys.text("output_data_precision").lower() or "double"
    draft.put("output.precision", precision, "output_data_precision")

    if (steps := keys.integer("RestartOutputCycle", 5000)) > 0:
        draft.put("checkpoint.steps", steps, "RestartOutputCycle")
    draft.put("checkpoint.at_end", keys.flag("CallFinalize", True), "CallFinalize")
    if keys.text("SaveDirName"):
        draft.note("SaveDirName is neither used nor erased. Choose the run's directory with -o")


def _quantities(draft: Draft) -> None:
    tags = dict.fromkeys(draft.keys.text("FieldOutputTag").replace("+", " ").split())
    quantities = [_TAGS[tag] for tag in tags if tag in _TAGS]
    draft.put("output.fields", quantities or ["E", "B"], "FieldOutputTag")
    if others := [tag for tag in tags if tag not in _TAGS]:
        draft.note(f"These quantities of FieldOutputTag are not written: {', '.join(others)}")


def _particles(draft: Draft, classic: bool) -> None:
    keys = draft.keys
    every = keys.integer("ParticlesOutputCycle", 0)
    thinning = keys.integer("ParticlesDownsampleFactor", 1)
    # iPIC3D's default cycle is 1, but with no tag it writes nothing.
    tagged = "ParticlesDownsampleOutputTag" in keys
    thinned = keys.integer("ParticlesDownsampleOutputCycle", 1 if tagged else 0)
    wants_thinned = thinning > 1 and thinned > 0
    if every > (1 if classic else 0):
        draft.put("output.particle_steps", every, "ParticlesOutputCycle")
        if wants_thinned:
            draft.note(
                "Only the full set of particles is written. For the downsampled one in its place, "
                "set ParticlesOutputCycle to 0"
            )
    elif wants_thinned:
        draft.put("output.particle_steps", thinned, "ParticlesDownsampleOutputCycle")
        draft.put("output.thinning", thinning, "ParticlesDownsampleFactor")
