"""NumPy's .npz archives, read so that damage anywhere in the file is noticed.

`numpy.load` parses an array's header before it has verified the checksum. It never verifies that
of an array whose header says that it is shorter, or whose name nobody asks for.
"""

from __future__ import annotations

import io
import zlib
from collections.abc import Mapping
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.lib.format import read_array
from numpy.typing import ArrayLike, NDArray

from tmpi_control.errors import InputError
from tmpi_control.runs.files import replace_file

_MOST_BYTES = 200_000_000
_END_RECORD = b"PK\x05\x06"
_ENTRY_COUNT = slice(10, 12)
"""Where a zip file's end record says how many entries the file has."""
_ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError)
_ARRAY_ERRORS = (MemoryError, SyntaxError, TokenError, TypeError, ValueError)


def write_npz(file: Path, arrays: Mapping[str, ArrayLike]) -> None:
    """Write arrays by name, atomically."""
    content = io.BytesIO()
    np.savez(content, **arrays)  # type: ignore[arg-type]
    replace_file(file, content.getvalue())


def read_npz(file: Path, kind: str) -> dict[str, NDArray[Any]]:
    """Return all arrays by name, or raise InputError, which calls the file a `kind` of file."""
    try:
        with file.open("rb") as stream:
            content = stream.read(_MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {kind} {file}: {error.strerror or error}") from error
    try:
        return {
            name.removesuffix(".npy"): read_array(io.BytesIO(data), allow_pickle=False)
            for name, data in _verified_entries(content).items()
            if name.endswith(".npy")
        }
    except (*_ZIP_ERRORS, *_ARRAY_ERRORS) as error:
        cause = str(error) or "it ends too soon"
        raise InputError(f"{kind} {file} is damaged, or is no {kind} file: {cause:.200}") from error


def _verified_entries(content: bytes) -> dict[str, bytes]:
    """Return each entry of a zip file. Reading one whole verifies its name and its checksum."""
    _check_size(len(content))
    with ZipFile(io.BytesIO(content)) as archive:
        entries = archive.infolist()
        _check_size(sum(entry.file_size for entry in entries))
        # A wrong length in the directory hides the entries after it, which zipfile accepts.
        end_record = content[content.rindex(_END_RECORD) :]
        if len(entries) != int.from_bytes(end_record[_ENTRY_COUNT], "little"):
            raise BadZipFile("its directory does not list all of its entries")
        return {entry.filename: archive.read(entry) for entry in entries}


def _check_size(size: int) -> None:
    if size > _MOST_BYTES:
        raise ValueError(f"it unpacks to more than the limit of {_MOST_BYTES:,} bytes")
