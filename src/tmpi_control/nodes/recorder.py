"""The recorder node: writes the run's topics to an MCAP bag, as they are."""

from __future__ import annotations

import time
from collections.abc import Callable

from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.msg import Odometry
from nav_msgs.msg import Path as PathMessage
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import Float64

from tmpi_control.bags.writer import BagWriter, Offer
from tmpi_control.nodes.bases.node import EVERY_EPISODE, LATCHED
from tmpi_control.nodes.bases.observer import ObserverNode
from tmpi_control.nodes.messages import COMMAND_TYPES, type_name
from tmpi_control.nodes.parts.matching_subscription import MatchingSubscription
from tmpi_control.nodes.parts.transform_listener import TFMessage, transform_topics
from tmpi_control.settings import Job

_TYPES = {type_name(t): t for t in (Odometry, *COMMAND_TYPES.values(), Float64, TFMessage) if t}
_QUEUE = 4000


class RecorderNode(ObserverNode):
    """Subscribes to each topic once its type is known, without decoding anything."""

    tick_period = 0.1

    def __init__(self, name: str, job: Job) -> None:
        super().__init__(name, job)
        settings = self.settings
        self._writer = BagWriter(self.folder.bag)
        self._essential = {
            self.robot_topic(settings.odom_topic),
            self.robot_topic(settings.cmd_topic),
        }
        self._awaited = set(self._essential)
        latched = []
        if job == "follow":
            self._awaited.add("cross_track_error")
            latched.append((PathMessage, self.robot_topic(settings.path_topic)))
        else:
            self._subscribe(DiagnosticStatus, "episodes", EVERY_EPISODE)
        if TFMessage and not settings.sim:
            self._awaited.update(transform_topics(self, "tf"))
            latched += [(TFMessage, topic) for topic in transform_topics(self, "tf_static")]
        self._latched = [
            MatchingSubscription(self, kind, topic, self._writer_of(kind, topic))
            for kind, topic in latched
        ]
        self._is_ready = False

    def _subscribe(self, message_type: type, topic: str, qos: QoSProfile) -> None:
        write = self._writer_of(message_type, topic)
        self.create_subscription(message_type, topic, write, qos, raw=True)

    def _writer_of(self, message_type: type, topic: str) -> Callable[[bytes], None]:
        key = self.resolve_topic_name(topic), type_name(message_type)

        def write(data: bytes) -> None:
            if key not in self._writer.offers:
                self._writer.offers[key] = [
                    Offer(
                        p.qos_profile.reliability == ReliabilityPolicy.RELIABLE,
                        p.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL,
                    )
                    for p in self.get_publishers_info_by_topic(topic)
                ]
            self._writer.write(*key, time.time_ns(), data)

        return write

    def tick(self) -> None:
        """Look for new topics, and put what has come on disk."""
        # The controller waits for this subscription, which comes a tick after the others.
        if not self._is_ready and not self._awaited & self._essential:
            self._is_ready = True
            self._subscribe(DiagnosticStatus, "status", LATCHED)
        for topic in sorted(self._awaited):
            if publishers := [
                p for p in self.get_publishers_info_by_topic(topic) if p.topic_type in _TYPES
            ]:
                reliable = all(
                    p.qos_profile.reliability == ReliabilityPolicy.RELIABLE for p in publishers
                )
                reliability = (
                    ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
                )
                qos = QoSProfile(depth=_QUEUE, reliability=reliability)
                self._subscribe(_TYPES[publishers[0].topic_type], topic, qos)
                self._awaited.remove(topic)
        for subscription in self._latched:
            subscription.match()
        self._writer.flush_if_due()

    def close(self) -> None:
        """Write the bag's index."""
        self._writer.close()
