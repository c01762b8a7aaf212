"""manifest.json: the file whose arrival commits a checkpoint."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import xxhash

from alfven.errors import InputError
from alfven.output.files import write_atomically
from alfven.output.pieces import Piece

FORMAT = 1
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Manifest:
    step: int
    file: str
    """The openPMD file, in the manifest's folder."""
    run: dict[str, Any]
    """What the run loop needs to go on."""
    pieces: list[Piece]

    def write(self, folder: Path) -> None:
        content = {"format": FORMAT, **asdict(self)}
        text = json.dumps({**content, "checksum": _checksum(content)}, indent=1)
        write_atomically(folder / MANIFEST, text + "\n")


def read_manifest(folder: Path) -> Manifest | None:
    """A checkpoint's manifest, or None if it is damaged. One of another format is refused."""
    try:
        content = json.loads((folder / MANIFEST).read_bytes())
        stated, version = content.pop("checksum"), int(content["format"])
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    if version != FORMAT:
        raise InputError(
            f"has checkpoint format {version}, and this alfven reads format {FORMAT}. "
            "Restart with the version that wrote it",
            file=str(folder),
        )
    if stated != _checksum(content):
        return None
    pieces = [Piece(*piece) for piece in content["pieces"]]
    return Manifest(content["step"], content["file"], content["run"], pieces)


def _checksum(content: dict[str, Any]) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(content).encode())
