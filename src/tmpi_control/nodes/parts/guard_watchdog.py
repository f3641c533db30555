"""Standing in for a guard that has fallen silent."""

from __future__ import annotations

from collections.abc import Callable

from std_msgs.msg import String

from tmpi_control.geometry import STOP
from tmpi_control.nodes import messages
from tmpi_control.nodes.bases.node import LATCHED, TmpiNode
from tmpi_control.nodes.parts.command_publisher import CommandPublisher, RobotClock
from tmpi_control.safety.guard import GuardState


class GuardWatchdog:
    """Hears the guard's state. If that ends while the robot is being driven, it sends zero."""

    def __init__(
        self, node: TmpiNode, patience: float, on_state: Callable[[], None] = lambda: None
    ) -> None:
        self.state = GuardState("waiting for the guard")
        self._commands = CommandPublisher(node)
        self._tick_period, self._patience, self._on_state = node.tick_period, patience, on_state
        self._silent_ticks: int | None = None
        node.create_subscription(String, "guard", self._take, LATCHED)

    @property
    def silence(self) -> float:
        """Counted in our own ticks, so that a stall of this process is not blamed on the guard."""
        return (self._silent_ticks or 0) * self._tick_period

    def _take(self, message: String) -> None:
        self.state, clock = messages.unpack(message, GuardState, RobotClock)
        self._commands.set_clock(clock)
        self._silent_ticks = 0
        self._on_state()

    def tick(self) -> bool:
        """Send zero if that is due, and tell whether it was."""
        if self._silent_ticks is not None:
            self._silent_ticks += 1
        if is_due := self.state.is_driving and self.silence > self._patience:
            self.state = self.state._replace(stop_reason="the guard does not answer")
            self._commands.connect()
            self._commands.send(STOP)
        return is_due

    def close(self) -> None:
        """Stop the robot, unless the guard has said that it did."""
        if self.state.is_driving:
            self._commands.stop_for_good()
