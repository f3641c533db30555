"""Choosing a bag's odometry and command topics."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple, TypeVar

from tmpi_control.bags import wire
from tmpi_control.bags.bag import Bag
from tmpi_control.bags.batches import Topic
from tmpi_control.bags.collectors import Poses
from tmpi_control.bags.namespaces import leaf, namespace, of_robot
from tmpi_control.bags.transforms import Links, is_base
from tmpi_control.errors import InputError

_NOT_THE_ROBOT = ("goal", "initial", "target", "waypoint")


class MovingLink(NamedTuple):
    """A link in TF that gives a robot's poses."""

    links: Links
    frame: str
    child_frame: str

    @property
    def topic(self) -> Topic:
        """The TF topic."""
        return self.links.topic

    @property
    def name(self) -> str:
        """What selects it as `--odom-topic`."""
        return f"{self.topic.name}:{self.child_frame}"


Choice = TypeVar("Choice", Topic, MovingLink)


def home_of(odometry: Poses | MovingLink) -> str:
    """Return the robot's namespace. Robots that share a TF topic have it in their frames."""
    home = namespace(odometry.topic)
    if isinstance(odometry, MovingLink) and home == "/" and "/" in odometry.child_frame:
        return f"/{odometry.child_frame.partition('/')[0].removesuffix('_tf')}/"
    return home


def pose_topics(bag: Bag) -> list[Topic]:
    """Return the topics that may say where a robot is."""
    return [
        topic
        for topic, count in bag.counts.items()
        if topic.type in wire.POSE_LAYOUTS
        and count > 1
        and not any(word in topic.name for word in _NOT_THE_ROBOT)
    ]


def choose_odometry(bag: Bag, named: str) -> Poses | MovingLink:
    """Return the named poses, or else those that are most plainly the wheels' odometry."""
    if named:
        name, _, child = named.partition(":")
        topic = named_topic(bag, name, [*wire.POSE_LAYOUTS, *wire.TF_TYPES], "poses")
        if topic.type in wire.POSE_LAYOUTS:
            return Poses(topic)
        links = _moving_links(bag, [topic], child.lstrip("/"))
        if not links:
            what = f"frame '{child}'" if child else "base frame; name one as TOPIC:FRAME"
            raise InputError(f"{bag.path} has on {topic.name} no moving {what}")
        return _choose_link(bag, links)
    poses = pose_topics(bag)
    if not any(topic.type == wire.ODOMETRY or "odom" in leaf(topic) for topic in poses):
        links = _moving_links(bag, [t for t in bag.topics if t.type in wire.TF_TYPES], "")
        if any("odom" in link.frame or not poses for link in links):
            return _choose_link(bag, links)
    if not poses:
        raise InputError(f"{bag.path} has no odometry or pose messages. It has:{bag.listing()}")
    preferences: list[Callable[[Topic], bool]] = [
        lambda topic: topic.type == wire.ODOMETRY,
        lambda topic: "odom" in leaf(topic),
        lambda topic: leaf(topic) == "odom",
        lambda topic: topic.name.lstrip("/") == "odom",
    ]
    return Poses(_only(bag, poses, preferences, "--odom-topic"))


def _moving_links(bag: Bag, topics: list[Topic], named_child: str) -> list[MovingLink]:
    """Read TF, and return the links to the named frame, or else to any robot's base."""
    collectors = [Links(topic) for topic in topics if leaf(topic) != "tf_static"]
    bag.read(collectors)

    def is_wanted(parent: str, child: str) -> bool:
        if named_child:
            return child == named_child
        return is_base(child) or ("odom" in parent and "base" in child)

    return [
        MovingLink(links, *frames)
        for links in collectors
        for frames in links.frames()
        if is_wanted(*frames) and len(links.rows(*frames)) > 1
    ]


def _choose_link(bag: Bag, links: list[MovingLink]) -> MovingLink:
    preferences: list[Callable[[MovingLink], bool]] = [
        lambda link: "odom" in link.frame,
        lambda link: link.frame.endswith("odom"),
        lambda link: is_base(link.child_frame),
    ]
    # Of a frame's several parents the last counts, as in the tree.
    by_name = {link.name: link for link in sorted(links, key=preferences[0])}
    return _only(bag, list(by_name.values()), preferences, "--odom-topic")


def choose_commands(bag: Bag, named: str, home: str) -> Topic | None:
    """Return the named topic, or else the commands of the robot in this namespace, if any."""
    if named:
        return named_topic(bag, named, wire.COMMAND_LAYOUTS, "velocity commands")
    commands = [
        topic
        for topic in of_robot(bag.topics, home, wire.COMMAND_LAYOUTS)
        if topic.type in wire.ACKERMANN_LAYOUTS or "cmd" in topic.name or "command" in topic.name
    ]
    preferences: list[Callable[[Topic], bool]] = [
        lambda topic: home.startswith(namespace(topic)) or namespace(topic).startswith(home),
        # What leaves a car's last multiplexer is what its motors get.
        lambda topic: topic.type in wire.ACKERMANN_LAYOUTS and leaf(topic) == "output",
        lambda topic: "high_level" not in topic.name,
        lambda topic: namespace(topic) == home,
        lambda topic: leaf(topic) == "cmd_vel",
        lambda topic: leaf(topic) == "ackermann_cmd",
        lambda topic: leaf(topic) == "drive",
    ]
    return _only(bag, commands, preferences, "--cmd-topic") if commands else None


def _only(
    bag: Bag, choices: list[Choice], preferences: Iterable[Callable[[Choice], bool]], option: str
) -> Choice:
    for is_preferred in preferences:
        choices = list(filter(is_preferred, choices)) or choices
    if len(choices) > 1:
        names = ", ".join(sorted(choice.name for choice in choices))
        raise InputError(f"choose {option} among {names}. {bag.path} has:{bag.listing()}")
    return choices[0]


def named_topic(bag: Bag, name: str, types: Collection[str], what: str) -> Topic:
    """Return the topic of this name and one of these types, or say that there is no `what`."""
    for topic, count in bag.counts.most_common():
        if topic.name.lstrip("/") == name.lstrip("/") and topic.type in types and count:
            return topic
    raise InputError(f"{bag.path} has no {what} on {name}. It has:{bag.listing()}")
