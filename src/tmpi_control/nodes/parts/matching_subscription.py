"""Subscribing to a topic whose publishers may be latched or not, and reliable or not."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from tmpi_control.nodes.bases.node import TmpiNode

_USUAL = ReliabilityPolicy.RELIABLE, DurabilityPolicy.VOLATILE
_DEPTH = 100


class MatchingSubscription:
    """Has a subscription for each kind of publisher that is there, and passes on bytes once.

    Only a latched subscription gets what was sent before it came, but each publisher that is not
    latched would warn of it.
    """

    def __init__(
        self,
        node: TmpiNode,
        message_type: type,
        topic: str,
        on_message: Callable[[bytes], None],
        *,
        wants_old: bool = True,
    ) -> None:
        self._node, self._type, self._topic = node, message_type, topic
        self._on_message, self._wants_old = on_message, wants_old
        self._subscriptions: dict[tuple[Any, Any], Any] = {}
        self._last, self._brought_by = b"", set[tuple[Any, Any]]()
        self.match()

    def match(self) -> None:
        """Look at the publishers again."""
        offers = [p.qos_profile for p in self._node.get_publishers_info_by_topic(self._topic)]
        kinds = {_USUAL} | {
            (offer.reliability, offer.durability if self._wants_old else _USUAL[1])
            for offer in offers
        }
        for kind in self._subscriptions.keys() - kinds:
            self._node.destroy_subscription(self._subscriptions.pop(kind))
        for kind in kinds - self._subscriptions.keys():
            qos = QoSProfile(depth=_DEPTH, reliability=kind[0], durability=kind[1])
            self._subscriptions[kind] = self._node.create_subscription(
                self._type, self._topic, partial(self._take, kind), qos, raw=True
            )

    def _take(self, kind: tuple[Any, Any], data: bytes) -> None:
        if data != self._last or kind in self._brought_by:
            self._last, self._brought_by = data, set()
            self._on_message(data)
        self._brought_by.add(kind)
