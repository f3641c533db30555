"""A bag's TF."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

from tmpi_control.bags import wire
from tmpi_control.bags.batches import Batch, Topic
from tmpi_control.bags.collectors import Collector, Rows
from tmpi_control.bags.decoding import Cursor, Fields, sort_out
from tmpi_control.geometry import Floats
from tmpi_control.transforms import TransformTree

_BASE = re.compile(r"(^|[/_])(base(_link|_footprint)?|chassis)$")


def is_base(frame: str) -> bool:
    """Tell whether a frame is named as that of a robot's body."""
    return bool(_BASE.search(frame))


def is_map(frame: str) -> bool:
    """Tell whether a frame is named as that of a localiser."""
    return frame.endswith("map")


def map_above(tree: TransformTree, frame: str) -> str:
    """Return the map that a frame hangs from, or else the root of its tree."""
    frames = tree.ancestry(frame)
    return next(filter(is_map, frames), frames[-1])


def _walk(cursor: Cursor) -> list[Fields]:
    return [cursor.fields(wire.TRANSFORM) for _ in range(cursor.length())]


class Links(Collector):
    """The links on a TF topic. Of a robot's own joints, which can be many, only the latest."""

    def __init__(self, topic: Topic) -> None:
        super().__init__(topic)
        self._rows: dict[tuple[str, str], Rows] = defaultdict(lambda: Rows(7))
        self._on_a_base: set[str] = set()

    def take(self, batch: Batch) -> int:
        """Add the links in these messages."""
        decoded = 0
        for links, alike in sort_out(batch, _walk):
            decoded += len(alike.rows)
            for link in links:
                parent, child = (link.texts[name].lstrip("/") for name in ("frame", "child_frame"))
                columns = alike.received, alike.stamps(link), alike.numbers(link, wire.POSE_FIELDS)
                kept = slice(None)
                is_mounted = is_base(parent) or parent in self._on_a_base
                if is_mounted and not ("odom" in child or is_map(child)):
                    self._on_a_base.add(child)
                    self._rows.pop((parent, child), None)
                    kept = slice(-1, None)
                self._rows[parent, child].add(*(column[kept] for column in columns))
        return decoded

    def rows(self, parent: str, child: str) -> Floats:
        """Return rows of time of receipt, stamp, translation and quaternion."""
        return self._rows[parent, child].in_order()

    def frames(self) -> list[tuple[str, str]]:
        """Return the parent and the child of each link, the one last heard of last."""
        return sorted(self._rows, key=lambda link: self.rows(*link)[-1, 0])


def tree_of(topics: Iterable[Links]) -> TransformTree:
    """Return the tree over the time of receipt.

    A localiser's stamps lie in the future, and say nothing of when it corrected the pose.
    """
    tree = TransformTree()
    for links in topics:
        for parent, child in links.frames():
            rows = links.rows(parent, child)
            if links.topic.name.endswith("tf_static"):
                tree.add(parent, child, tuple(rows[-1, 2:].tolist()))
            else:
                tree.add_history(parent, child, rows[:, 2:], rows[:, 0])
    return tree
