"""The limit on what a compressed file unpacks to. It is checked before any of it is kept."""

import gzip
import zipfile
from pathlib import Path
from typing import IO

from alfven.errors import InputError

MOST_UNPACKED = 2 << 30
MOST_GUNZIPPED = 1 << 30
"""The limit for gzip files. It is lower, since they must be unpacked to be measured."""


def check_gzip(file: IO[bytes]) -> None:
    """Refuse a gzip file that unpacks to too much, by counting. The file is left rewound."""
    size = 0
    with gzip.GzipFile(fileobj=file) as stream:
        while block := stream.read(1 << 20):
            if (size := size + len(block)) > MOST_GUNZIPPED:
                raise _too_large(MOST_GUNZIPPED, "Unpack it with gunzip, and name that file")
    file.seek(0)


def check_zip(file: Path | IO[bytes], cure: str, most: int = MOST_UNPACKED) -> None:
    """Refuse a zip archive whose index states too large a size. Python unpacks no more."""
    with zipfile.ZipFile(file) as archive:
        packed = [one for one in archive.infolist() if one.compress_type != zipfile.ZIP_STORED]
    if any(one.compress_type != zipfile.ZIP_DEFLATED or one.flag_bits & 1 for one in packed):
        raise InputError("is encrypted, or packed by another method than deflate. Save it again")
    if sum(one.file_size for one in packed) > most:
        raise _too_large(most, cure)


def _too_large(most: int, cure: str) -> InputError:
    limit = f"{most >> 30} GB" if most >> 30 else f"{most >> 20} MB"
    return InputError(f"unpacks to over {limit}, the limit for such a file. {cure}")
