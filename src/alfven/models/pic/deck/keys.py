"""The keys of an iPIC3D deck, read with their types and defaults."""

from difflib import get_close_matches

from alfven.case.deck_keys import DeckKeys
from alfven.errors import InputError
from alfven.models.pic.deck.syntax import read_assignments

_NAMES = """
    Case nparam custom_parameters delta B0x B0y B0z dt ncycles th c GMREStol Lx Ly Lz nxc nyc nzc
    XLEN YLEN ZLEN PERIODICX PERIODICY PERIODICZ PERIODICX_P PERIODICY_P PERIODICZ_P
    ns qom rhoINIT rhoINJECT uth vth wth u0 v0 w0 npcelx npcely npcelz TrackParticleID
    Smooth num_smoothings SmoothCycle Nvolte SmoothNiter PoissonMAres PoissonMArho PoissonMAdiv
    SaveDirName RestartDirName SimulationName WriteMethod output_data_precision CallFinalize
    FieldOutputCycle ParticlesOutputCycle RestartOutputCycle DiagnosticsOutputCycle
    FieldOutputTag MomentsOutputTag ParticlesOutputTag SaveHeatFluxTensor ParaviewScriptPath
    ParticlesDownsampleFactor ParticlesDownsampleOutputCycle ParticlesDownsampleOutputTag
    ParticleDistOutputCycle ParticleDistBins ParticleDistMinVelocity ParticleDistMaxVelocity
    nsTestPart pitch_angle energy TestPartOutputCycle TestParticlesOutputCycle
    Relativistic Relativistic_pusher AddExternalCurlB AddExternalCurlE restart_status
    NpMaxNpRatio NiterMover CGtol PoissonCorrection verbose Vinj B1x B1y B1z
    x_center y_center z_center L_square L_outer CoilD CoilSpacing
    FieldsInit PartInit PartSymmetric LambdaDamping Gravity cylindrical
    E0x E0y E0z E0x_ext E0y_ext E0z_ext B0x_ext B0y_ext B0z_ext
"""
KNOWN = frozenset(_NAMES.split()) | {
    f"bc{what}face{axis}{side}"
    for what in ("EM", "P", "PHI")
    for axis in "XYZ"
    for side in ("left", "right")
}
"""The keys that iPIC3D reads, in its energy-conserving or its classic version."""


class Keys(DeckKeys):
    code = "iPIC3D"
    switches = dict.fromkeys(("0", "false", "f", "no", "n", "none"), False)
    switches |= dict.fromkeys(("1", "true", "t", "yes", "y", "on"), True)

    def __init__(self, text: str) -> None:
        assignments, prose = read_assignments(text, KNOWN)
        super().__init__({key: [entry] for key, entry in assignments.items()}, {})
        if prose:
            lines = ", ".join(map(str, prose[:10])) + ", ..." * (len(prose) > 10)
            self.notes.append(f"These lines are not key = value, and are skipped: {lines}")

    def text(self, key: str) -> str:
        return " ".join(self.words(key)).strip("\"'")

    def array(self, key: str, count: int, each: str = "species") -> list[float]:
        """The first `count` values of a list."""
        if key not in self:
            raise self.missing(key)
        if len(values := self.numbers(key, count)) < count:
            problem = f"needs {count} values and has {len(values)}. Give one for each {each}"
            raise self.error(key, problem)
        return values

    def flag(self, key: str, default: bool | None = False) -> bool:
        return super().flag(key, default)

    def as_flag(self, key: str, word: str) -> bool:
        if word.lower() not in self.switches:
            self.notes.append(f"{key} = {word[:40]} counts as true, as in iPIC3D. False is 0")
        return self.switches.get(word.lower(), True)

    def missing(self, key: str, cure: str = "Add it") -> InputError:
        if wrong := [name for name in self._unknown() if _nearest(name) == key]:
            cure = f"Is {wrong[0]} on line {self.entries[wrong[0]][0].line} meant?"
        return super().missing(key, cure)

    def note_skipped(self) -> None:
        """List the keys that have no effect, and those that iPIC3D does not know."""
        self.note_unused(key for key in self.entries if key in KNOWN)
        if unknown := self._unknown():
            hints = (f"{key} ({near}?)" if (near := _nearest(key)) else key for key in unknown)
            self.notes.append(f"These keys are unknown, and are skipped: {', '.join(hints)}")

    def _unknown(self) -> list[str]:
        """The keys that iPIC3D does not know, but no more than can be read in one message."""
        return [key for key in self.entries if key not in KNOWN][:100]


def _nearest(wrong: str) -> str | None:
    names = {name.lower(): name for name in sorted(KNOWN)}
    return next((names[name] for name in get_close_matches(wrong.lower(), names, 1, 0.8)), None)
