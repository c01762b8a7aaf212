"""GKV's grid, which is compiled in from gkvp_header.f90 and is not in the namelist."""

import re
from dataclasses import dataclass
from pathlib import Path

from alfven.errors import InputError

NAME = "gkvp_header.f90"

# Each count of points is factor * parameter + extra.
COUNTS = {
    "grid.nkx": ("nx", 2, 1),
    "grid.nky": ("global_ny", 1, 0),
    "grid.nz": ("global_nz", 2, 0),
    "grid.nv": ("global_nv", 2, 0),
    "grid.nmu": ("global_nm", 1, 1),
}


@dataclass(frozen=True)
class Header:
    path: Path | None
    parameters: dict[str, int]

    def count(self, key: str) -> int | None:
        parameter, factor, extra = COUNTS[key]
        value = self.parameters.get(parameter)
        return None if value is None else factor * value + extra

    def place(self, key: str) -> str:
        return f"{COUNTS[key][0]} of {self.path}"

    def why_missing(self, key: str) -> str:
        if self.path is not None:
            parameter = COUNTS[key][0]
            return f"{self.path} does not give {parameter} as a plain number. Use --set {key}=..."
        return (
            f"a GKV namelist does not hold the grid, and there is no {NAME} beside it or in "
            "../src. Put one there, or give the counts of points with "
            + " ".join(f"--set {name}=..." for name in COUNTS)
            + " (GKV's 2 nx + 1, global_ny, 2 global_nz, 2 global_nv and global_nm + 1)"
        )


def find_header(namelist: Path) -> Header:
    """The header's path: beside the namelist, or in GKV's source tree or job folders."""
    folder = namelist.resolve().parent
    for path in (folder / NAME, folder.parent / "src" / NAME, folder / "src" / NAME):
        if path.is_file():
            try:
                return Header(path, _parameters(path.read_text("utf-8-sig", errors="replace")))
            except OSError as error:
                raise InputError(f"cannot be read: {error.strerror}", file=str(path)) from error
    return Header(None, {})


def _parameters(source: str) -> dict[str, int]:
    """The integer parameters that are plain numbers, not expressions."""
    code = re.sub(r"&\s*&?", " ", re.sub(r"!.*", "", source.lower()))
    return {
        name: int(value)
        for statement in re.findall(r"^\s*integer.*\bparameter\b.*", code, re.MULTILINE)
        for name, value in re.findall(r"(\w+)\s*=\s*([0-9]{1,9})\s*(?:,|$)", statement)
    }
