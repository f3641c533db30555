"""Reading a text file that the user named."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tmpi_control.errors import InputError

_LONGEST_LINE = 100_000


def read_text(path: Path, what: str, most_bytes: int) -> str:
    """Return the text of a UTF-8 file, or raise InputError with the cause."""
    with _opened(path, what, most_bytes) as text:
        return text.read()


@contextmanager
def lines_of(path: Path, what: str, most_bytes: int, most_lines: int) -> Iterator[Iterator[str]]:
    """Give a UTF-8 file's lines, holding few at a time, and name the file in any InputError."""
    with _opened(path, what, most_bytes) as text:
        try:
            yield _lines(text, most_lines)
        except InputError as error:
            raise InputError(f"{what} {path}: {error}") from None


@contextmanager
def _opened(path: Path, what: str, most_bytes: int) -> Iterator[io.TextIOWrapper]:
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
        if len(content) > most_bytes:
            raise InputError(f"{what} {path} is larger than the limit of {most_bytes:,} bytes")
        yield io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {what} {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{what} {path} is not UTF-8 text: save it as UTF-8") from error


def _lines(text: io.TextIOWrapper, most_lines: int) -> Iterator[str]:
    count = 0
    while block := text.read(_LONGEST_LINE):
        lines = (block + text.readline(_LONGEST_LINE + 1)).splitlines()
        count += len(lines)
        if len(lines[-1]) > _LONGEST_LINE:
            raise InputError(f"line {count} is over the limit of {_LONGEST_LINE:,} characters")
        if count > most_lines:
            raise InputError(f"it has more than the limit of {most_lines:,} lines")
        yield from lines
