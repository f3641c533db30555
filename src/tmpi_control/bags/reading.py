"""Reading one robot's topics from a bag, in one pass."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from tmpi_control.bags import wire
from tmpi_control.bags.bag import Bag
from tmpi_control.bags.collectors import Collector, Commands, Episodes, seen_from_above
from tmpi_control.bags.namespaces import leaf, namespace
from tmpi_control.bags.topics import MovingLink, choose_commands, choose_odometry, home_of
from tmpi_control.bags.transforms import Links
from tmpi_control.geometry import Floats
from tmpi_control.transforms import in_or_above


class RobotTopics:
    """The topics of a robot's poses, commands, episodes and TF, and what was read of them."""

    def __init__(self, bag: Bag, odom_topic: str, cmd_topic: str | None) -> None:
        """Choose the topics; with a `cmd_topic` of None, none of commands."""
        self.bag = bag
        self.odometry = choose_odometry(bag, odom_topic)
        self.home = home_of(self.odometry)
        commanding = None if cmd_topic is None else choose_commands(bag, cmd_topic, self.home)
        self.commands = Commands(commanding) if commanding else None
        announcing = [t for t in bag.counts if t.type == wire.STATUS and leaf(t) == "episodes"]
        beside = [topic for topic in announcing if self.home.startswith(namespace(topic))]
        self.episodes = Episodes((beside or announcing)[0]) if announcing else None
        self.tf = [*self._nearest_links("tf"), *self._nearest_links("tf_static")]
        """Read only if it is passed to `read`, or if the poses are in it."""

    def _nearest_links(self, name: str) -> list[Links]:
        if name == "tf" and isinstance(self.odometry, MovingLink):
            return [self.odometry.links]
        present = {namespace(t) + leaf(t): t for t in self.bag.topics if t.type in wire.TF_TYPES}
        return [Links(present[each]) for each in in_or_above(self.home, name) if each in present][
            :1
        ]

    def read(self, others: Iterable[Collector] = ()) -> None:
        """Read the poses, commands and episodes, and these others on the way."""
        poses = self.odometry.links if isinstance(self.odometry, MovingLink) else self.odometry
        own = [collector for collector in (poses, self.commands, self.episodes) if collector]
        self.bag.read([*own, *others])
        if undecodable := sum(collector.undecodable for collector in own):
            self.bag.missing.append(f"{undecodable:,} messages could not be decoded")

    def poses(self) -> Floats:
        """Return rows of time of receipt, stamp, x, y and yaw."""
        if not isinstance(self.odometry, MovingLink):
            return self.odometry.rows()
        rows = self.odometry.links.rows(self.odometry.frame, self.odometry.child_frame)
        return np.column_stack([rows[:, :2], seen_from_above(rows[:, 2:])])
