"""What all our nodes share: settings as parameters, a steady tick, and an orderly end."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.node import Node, PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_srvs.srv import Trigger

from tmpi_control.errors import InputError
from tmpi_control.settings import Job, Settings, resolve, settings_of
from tmpi_control.settings.declaration import as_plain
from tmpi_control.settings.resolve import parse_values

# Best effort hears reliable publishers too, and a depth of one never serves an old message.
LATEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
EVERY_RECENT = QoSProfile(depth=50, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
EVERY_EPISODE = QoSProfile(depth=200, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class TmpiNode(Node):
    """A node whose parameters are the settings of its job."""

    tick_period = 0.05
    adjustable: tuple[str, ...] = ()
    """The settings that may be set while the node runs."""

    def __init__(self, name: str, job: Job) -> None:
        # A simulation started by hand must not land on a real robot's topics either.
        namespace = "tmpi_sim" if job == "learn" else "tmpi"
        super().__init__(
            name, namespace=namespace, automatically_declare_parameters_from_overrides=True
        )
        self.job = job
        self.finished = False
        given = {name: p.value for name, p in self.get_parameters_by_prefix("").items()}
        given.pop("start_type_description_service", None)
        self.settings = self.settings_from(given)
        for setting in settings_of(job):
            if setting.name == "use_sim_time":  # rclpy declares this one itself.
                continue
            if setting.name in given:
                self.undeclare_parameter(setting.name)
            descriptor = ParameterDescriptor(
                description=setting.description,
                additional_constraints=setting.allowed,
                read_only=setting.name not in self.adjustable,
                dynamic_typing=setting.name in self.adjustable,  # So that 1 passes for 1.0.
            )
            value = as_plain(getattr(self.settings, setting.name))
            self.declare_parameter(setting.name, value, descriptor, ignore_override=True)
        self.add_on_set_parameters_callback(self._on_parameters)
        self.every(self.tick_period, self.tick)

    def _on_parameters(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            values = parse_values(
                {p.name: p.value for p in parameters if p.name in self.adjustable}
            )
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        for name, value in values.items():
            self.adjust(name, value)
        return SetParametersResult(successful=True)

    def adjust(self, name: str, value: Any) -> None:
        """Take a checked, new value of one of the `adjustable` settings."""

    def create_publisher(self, *arguments: Any, **options: Any) -> Any:
        """Create a publisher without QoS events: waiting on them is a third of a node's work."""
        options["event_callbacks"] = PublisherEventCallbacks(use_default_callbacks=False)
        return super().create_publisher(*arguments, **options)

    def create_subscription(self, *arguments: Any, **options: Any) -> Any:
        """Create a subscription likewise."""
        options["event_callbacks"] = SubscriptionEventCallbacks(use_default_callbacks=False)
        return super().create_subscription(*arguments, **options)

    def settings_from(self, given: dict[str, Any]) -> Settings:
        """Return the settings that these parameter values make."""
        return resolve(self.job, **given)

    def robot_topic(self, name: str) -> str:
        """Return the full name of one of the robot's topics: in a simulation, one of our own."""
        name = name.lstrip("/") if self.settings.sim else name
        if name.startswith("/"):
            return name
        # A real robot's `odom` is not inside our default namespace.
        inside = self.settings.sim or self.get_namespace() != "/tmpi"
        return f"{self.get_namespace().rstrip('/') if inside else ''}/{name}"

    def every(self, period: float, callback: Callable[[], None]) -> None:
        """Call back on the steady clock, which runs even under use_sim_time with no /clock."""
        self.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def offer(self, service: str, action: Callable[[], str]) -> None:
        """Offer a Trigger service that answers with what `action` returns."""

        def serve(_: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            response.message, response.success = action(), True
            return response

        self.create_service(Trigger, service, serve)

    def tick(self) -> None:
        """Do what is due every `tick_period` seconds."""

    def must_linger(self) -> bool:
        """Tell whether, though asked to end, the node still has messages to wait for."""
        return False

    def close(self) -> None:
        """Finish up, however the run ended. ROS is still usable."""


def steady_now() -> float:
    """Return seconds on a clock that never jumps."""
    return time.monotonic()
