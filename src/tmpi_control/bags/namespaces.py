"""Telling by their names which of a bag's topics are one robot's."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from itertools import takewhile

from tmpi_control.bags import wire
from tmpi_control.bags.batches import Topic

_PART_OF_A_ROBOT = re.compile(
    r".*(controller|_cont|_server|_mux)|(odom|imu|sensor|wheel|camera|zed|move_base).*"
    r"|vesc|platform|mobile_base|amcl|pf"
)


def leaf(topic: Topic) -> str:
    """Return the last part of a topic's name."""
    return topic.name.rpartition("/")[2]


def namespace(topic: Topic) -> str:
    """Return the rest of a topic's name, with a slash at each end."""
    return ("/" + topic.name.lstrip("/")).removesuffix(leaf(topic))


def robot_namespace(name: str) -> str:
    """Return a namespace down to where it names a part of the robot, such as a controller."""
    parts = takewhile(lambda part: not _PART_OF_A_ROBOT.fullmatch(part), name.split("/")[:-1])
    return "/".join(parts) + "/"


def of_robot(topics: Collection[Topic], home: str, types: Iterable[str]) -> list[Topic]:
    """Return the topics of these types that are above `home`, or below it and no other robot's."""
    robot, types = robot_namespace(home), set(types)
    robots = {
        robot_namespace(namespace(topic))
        for topic in topics
        if topic.type == wire.ODOMETRY and leaf(topic) == "odom"
    }
    others = tuple(other for other in robots if not robot.startswith(other))

    def is_ours(place: str) -> bool:
        return robot.startswith(place) or (place.startswith(robot) and not place.startswith(others))

    return [t for t in topics if t.type in types and is_ours(robot_namespace(namespace(t)))]


def levels_above(topic: Topic, home: str) -> int:
    """Return how far above the robot's own namespace a topic is."""
    depths = [robot_namespace(name).count("/") for name in (home, namespace(topic))]
    return max(depths[0] - depths[1], 0)
