"""Decoding CDR and ROS 1 messages with numpy.

Messages of one length and with the same strings have their numbers in the same places. So only
one of them is walked through, and each number is then read from all of them at once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tmpi_control.bags import wire
from tmpi_control.bags.batches import Batch, rows_at
from tmpi_control.geometry import Floats

_CDR_HEAD = 4
_CDR_ORDERS = {b"\0\0": ">", b"\0\1": "<"}
_MOST_CDR_PADDING = 3
Found = TypeVar("Found")


class UndecodableError(ValueError):
    """A message's bytes do not fit its type."""


class Fields(NamedTuple):
    """A message's strings, and the type and place of each of its numbers."""

    texts: dict[str, str]
    places: dict[str, tuple[str, int]]


@cache
def _parsed(layout: str) -> list[tuple[str, str, int, int]]:
    """Return the name, numpy's code, the size and the count of each field; no code for a string."""
    fields = []
    for field in filter(None, layout.split(",")):
        declared, name = field.split()
        kind, _, count = declared.rstrip("]").partition("[")
        dtype = np.dtype("u1" if kind == "string" else kind)
        code = "" if kind == "string" else dtype.str[1:]
        fields.append((name, code, dtype.itemsize, int(count or 1)))
    return fields


class Cursor:
    """Walks through one message, and never beyond its end."""

    def __init__(self, data: bytes, *, ros1: bool) -> None:
        if not ros1 and data[:2] not in _CDR_ORDERS:
            raise UndecodableError
        self.data, self.ros1 = data, ros1
        self.order = "<" if ros1 else _CDR_ORDERS[data[:2]]
        self.at = 0 if ros1 else _CDR_HEAD
        self.landmarks = [] if ros1 else [0, 1]
        """The places of the bytes that decide where the numbers are, and of the strings."""

    def skip(self, size: int, count: int = 1) -> int:
        """Pass `count` numbers of this size, and return where they begin."""
        start = self.at if self.ros1 else self.at + (_CDR_HEAD - self.at) % size
        self.at = start + size * count
        if self.at > len(self.data):
            raise UndecodableError
        return start

    def length(self) -> int:
        """Read the length of a sequence or a string."""
        start = self.skip(4)
        self.landmarks += range(start, self.at)
        return int.from_bytes(self.data[start : self.at], "little" if self.order == "<" else "big")

    def text(self) -> str:
        """Read a string."""
        start = self.skip(1, self.length())
        self.landmarks += range(start, self.at)
        try:
            return self.data[start : self.at].rstrip(b"\0").decode()
        except UnicodeDecodeError as error:
            raise UndecodableError from error

    def fields(self, layout: str) -> Fields:
        """Pass the fields of one of `wire`'s layouts. Of an array, the first number is placed."""
        fields = Fields({}, {})
        for name, code, size, count in _parsed(wire.in_ros1(layout) if self.ros1 else layout):
            if code:
                fields.places[name] = self.order + code, self.skip(size, count)
            else:
                fields.texts[name] = self.text()
        return fields

    def finish(self) -> None:
        """Check that the message ends here."""
        if len(self.data) - self.at > (0 if self.ros1 else _MOST_CDR_PADDING):
            raise UndecodableError


class Alike(NamedTuple):
    """Messages that differ only in their numbers."""

    received: Floats
    rows: NDArray[np.uint8]

    def _column(self, fields: Fields, name: str) -> NDArray[Any]:
        code, offset = fields.places[name]
        return np.ndarray(len(self.rows), code, self.rows.data, offset, self.rows.strides[:1])

    def numbers(self, fields: Fields, names: str) -> Floats:
        """Return a row for each message of the numbers with these names."""
        return np.array([self._column(fields, name) for name in names.split()], dtype=float).T

    def stamps(self, fields: Fields) -> Floats:
        """Return the stamps in seconds, or zeros if there is no header."""
        if "sec" not in fields.places:
            return np.zeros(len(self.rows))
        seconds = self._column(fields, "sec").astype(np.int64)
        stamps: Floats = (seconds * 10**9 + self._column(fields, "nanosec")) / 1e9
        return stamps


def sort_out(batch: Batch, walk: Callable[[Cursor], Found]) -> Iterator[tuple[Found, Alike]]:
    """Yield what `walk` finds in a message, with all those like it. Leave out damaged ones."""
    for size in np.unique(batch.sizes).tolist():
        of_size = batch.sizes == size
        received, rows = batch.received[of_size], rows_at(batch.data, batch.starts[of_size], size)
        while len(rows):
            try:
                cursor = Cursor(rows[0].tobytes(), ros1=batch.topic.ros1)
                found = walk(cursor)
                cursor.finish()
            except UndecodableError:
                received, rows = received[1:], rows[1:]
                continue
            landmarks = rows[:, cursor.landmarks]
            same = (landmarks == landmarks[0]).all(axis=1)
            yield found, Alike(received[same], rows if same.all() else rows[same])
            received, rows = received[~same], rows[~same]


def decode_path(data: bytes, *, ros1: bool) -> tuple[str, Floats]:
    """Return the frame of a nav_msgs/Path, and rows of each pose's position and quaternion."""
    cursor = Cursor(data, ros1=ros1)
    frame, runs = cursor.fields(wire.HEADER).texts["frame"], [np.empty((0, 7))]
    left = cursor.length()
    while left:
        start, header = cursor.at, cursor.fields(wire.HEADER)
        frame = frame or header.texts["frame"]
        first = cursor.skip(8, 7)
        stride, count = cursor.at - start, 1
        if ros1 or stride % 8 == 0:
            # The poses that follow lie evenly, for as long as their frames' names are as long.
            room = min(left, (len(data) - start) // stride)
            length_at = header.places["nanosec"][1] + 4
            lengths: NDArray[np.uint32] = np.ndarray(room, "u4", data, length_at, (stride,))
            count = int((lengths != lengths[0]).argmax()) or room
        runs.append(np.ndarray((count, 7), cursor.order + "f8", data, first, (stride, 8)))
        cursor.at, left = start + count * stride, left - count
    cursor.finish()
    return frame, np.concatenate(runs)
