"""Raw messages, many at a time, so that numpy can decode them together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tmpi_control.geometry import Floats

BATCH_BYTES = 4_000_000
Integers = NDArray[np.int64]


class Topic(NamedTuple):
    """A topic's name, its type in ROS 2 spelling, and whether its bytes are ROS 1's."""

    name: str
    type: str
    ros1: bool = False


RawMessages = Iterator[tuple[Topic, int, bytes]]
"""Each has its topic, its time of receipt in nanoseconds, and its bytes."""


class Batch(NamedTuple):
    """Messages of one topic, and where in `data` each lies."""

    topic: Topic
    received: Floats
    data: bytes
    starts: Integers
    sizes: Integers

    @classmethod
    def of(cls, topic: Topic, received: Floats, messages: list[bytes]) -> Batch:
        """Return a batch of separate messages."""
        sizes = np.fromiter(map(len, messages), np.int64, len(messages))
        return cls(topic, received, b"".join(messages), np.cumsum(sizes) - sizes, sizes)

    def messages(self) -> Iterator[bytes]:
        """Yield the bytes of each message."""
        for start, size in zip(self.starts.tolist(), self.sizes.tolist(), strict=True):
            yield self.data[start : start + size]


def rows_at(data: bytes, starts: Integers, size: int) -> NDArray[np.uint8]:
    """Return a row of `size` bytes from each of these places."""
    windows: NDArray[np.uint8] = np.ndarray(
        (len(data) - size + 1, size), np.uint8, data, strides=(1, 1)
    )
    return windows[starts]


def batched(messages: Iterable[tuple[Topic, int, bytes]]) -> Iterator[Batch]:
    """Gather messages into batches. Those before an error are yielded before it is raised."""
    held: dict[Topic, tuple[list[int], list[bytes]]] = defaultdict(lambda: ([], []))

    def release() -> Iterator[Batch]:
        while held:
            topic, (times_ns, contents) = held.popitem()
            yield Batch.of(topic, np.array(times_ns) / 1e9, contents)

    size = 0
    try:
        for topic, received_ns, data in messages:
            size += len(data)
            times_ns, contents = held[topic]
            times_ns.append(received_ns)
            contents.append(data)
            if size > BATCH_BYTES:
                size = 0
                yield from release()
    except Exception:
        yield from release()
        raise
    yield from release()
