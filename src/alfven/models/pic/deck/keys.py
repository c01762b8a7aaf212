"""The keys of an iPIC3D deck, read with their types and defaults."""

from difflib import get_close_matches

from alfven.case.text import parse_number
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
"""What iPIC3D reads, in its energy-conserving or its classic version."""

_FALSE = ("0", "false", "f", "no", "n", "none")
_TRUE = ("1", "true", "t", "yes", "y", "on")


class Keys:
    """A deck's values by key. It remembers which were asked for, and what to tell the user."""

    def __init__(self, text: str) -> None:
        self._assignments, prose = read_assignments(text, KNOWN)
        self._used: set[str] = set()
        self.notes: list[str] = []
        if prose:
            lines = ", ".join(map(str, prose[:10])) + ", ..." * (len(prose) > 10)
            self.notes.append(f"These lines are not key = value, and are skipped: {lines}")

    def __contains__(self, key: str) -> bool:
        return key in self._assignments

    def place(self, key: str) -> str:
        return f"line {self._assignments[key].line}: {key}" if key in self else key

    def error(self, key: str, problem: str) -> InputError:
        return InputError(problem, self.place(key))

    def words(self, key: str) -> list[str]:
        """None at all for a key that is left out."""
        self._used.add(key)
        return self._assignments[key].words if key in self else []

    def text(self, key: str) -> str:
        return " ".join(self.words(key)).strip("\"'")

    def number(self, key: str, default: float | None = None) -> float:
        if key not in self and default is not None:
            return default
        return self._number(key, self._word(key))

    def integer(self, key: str, default: int | None = None) -> int:
        return self._integer(key, self.number(key, default))

    def numbers(self, key: str, count: int, each: str = "species") -> list[float]:
        """The first `count` values of a list."""
        self.require(key)
        values = [self._number(key, word) for word in self.words(key)[:count]]
        if len(values) < count:
            problem = f"needs {count} values and has {len(values)}. Give one for each {each}"
            raise self.error(key, problem)
        return values

    def integers(self, key: str, count: int) -> list[int]:
        return [self._integer(key, value) for value in self.numbers(key, count)]

    def flag(self, key: str, default: bool = False) -> bool:
        return self._flag(key, self._word(key)) if key in self else default

    def flags(self, key: str, count: int) -> list[bool]:
        return [self._flag(key, word) for word in self.words(key)[:count]]

    def require(self, key: str) -> None:
        if key not in self:
            wrong = [name for name in self._unknown() if _nearest(name) == key]
            cure = (
                f"Is {wrong[0]} on line {self._assignments[wrong[0]].line} meant?" if wrong else ""
            )
            raise self.error(
                key, f"is missing, and iPIC3D has no default for it. {cure or 'Add it'}"
            )

    def note_unused(self) -> None:
        if idle := [key for key in self._assignments if key in KNOWN and key not in self._used]:
            self.notes.append(f"These keys have no effect here: {', '.join(idle)}")
        if unknown := self._unknown():
            hints = (f"{key} ({near}?)" if (near := _nearest(key)) else key for key in unknown)
            self.notes.append(f"These keys are unknown, and are skipped: {', '.join(hints)}")

    def _unknown(self) -> list[str]:
        """No more than can be read in one message."""
        return [key for key in self._assignments if key not in KNOWN][:100]

    def _word(self, key: str) -> str:
        self.require(key)
        words = self.words(key)
        if len(words) != 1:
            found = f"{len(words)}: {' '.join(words)[:60]}. Put # before a comment"
            raise self.error(key, f"takes one value, and has {found if words else 'none'}")
        return words[0]

    def _number(self, key: str, word: str) -> float:
        if (value := parse_number(word)) is None:
            cure = "Write numbers like 0.5 or 1e-3, with blanks between them and # before a comment"
            raise self.error(key, f"`{word[:40]}` is not a finite number. {cure}")
        return value

    def _integer(self, key: str, value: float) -> int:
        if value != int(value) or abs(value) >= 2**31:
            raise self.error(key, f"must be a whole number below 2^31, not {value:g}")
        return int(value)

    def _flag(self, key: str, word: str) -> bool:
        if word.lower() not in (*_FALSE, *_TRUE):
            self.notes.append(f"{key} = {word[:40]} counts as true, as in iPIC3D. False is 0")
        return word.lower() not in _FALSE


def _nearest(wrong: str) -> str | None:
    names = {name.lower(): name for name in sorted(KNOWN)}
    return next((names[name] for name in get_close_matches(wrong.lower(), names, 1, 0.8)), None)
