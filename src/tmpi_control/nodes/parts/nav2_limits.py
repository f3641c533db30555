"""How Nav2 holds a controller back: by a speed limit, and by cutting down its commands."""

from __future__ import annotations

from collections.abc import Reversible
from itertools import takewhile
from math import inf
from typing import Any

from tmpi_control.geometry import Command
from tmpi_control.launching.environment import FINAL_COMMANDS
from tmpi_control.nodes import messages
from tmpi_control.nodes.bases.node import LATEST, TmpiNode
from tmpi_control.safety.obedience import passed_share
from tmpi_control.vehicle.drives import SentCommand

SpeedLimit = messages.optional_type("nav2_msgs.msg:SpeedLimit")
_IN_TRANSIT_S = 0.3


class Nav2Limits:
    """Hears `speed_limit`; and, if we command `cmd_vel_nav`, what comes out on `cmd_vel`."""

    def __init__(self, node: TmpiNode) -> None:
        self._node = node
        self._limit, self._is_percentage = inf, False
        self._passed: Command | None = None
        ours = node.resolve_topic_name(node.robot_topic(node.settings.cmd_topic))
        final = ours.removesuffix("_nav") if ours.endswith("/cmd_vel_nav") else None
        names = [final, FINAL_COMMANDS] if final else []
        self._awaited = next((n for n in names if node.resolve_topic_name(n) == final), None)
        if SpeedLimit:
            node.create_subscription(SpeedLimit, node.robot_topic("speed_limit"), self._on_limit, 1)

    def _on_limit(self, message: Any) -> None:
        self._limit = message.speed_limit if message.speed_limit > 0 else inf
        self._is_percentage = message.percentage

    def speed(self, ceiling: float) -> float:
        """Return the limit, of which a percentage is one of `ceiling`."""
        return self._limit * ceiling / 100 if self._is_percentage else self._limit

    def survey(self) -> None:
        """Subscribe to the final commands once their type is known."""
        if not self._awaited:
            return
        offered = {p.topic_type for p in self._node.get_publishers_info_by_topic(self._awaited)}
        for kind in messages.COMMAND_TYPES.values():
            if self._awaited and messages.type_name(kind) in offered:
                self._node.create_subscription(kind, self._awaited, self._on_final, LATEST)
                self._awaited = None

    def _on_final(self, message: Any) -> None:
        self._passed = messages.message_to_command(message)

    def share_passed(self, commands: Reversible[SentCommand], now: float) -> float:
        """Return the share of our latest commands that reaches the robot."""
        if self._passed is None:
            return 1.0
        recent = takewhile(lambda sent: sent[0] > now - _IN_TRANSIT_S, reversed(commands))
        return passed_share([Command(*sent[1:]) for sent in recent], self._passed)
