"""What all our nodes share: settings as parameters, a steady tick, and an orderly end."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable
from posixpath import join
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.node import Node, PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_srvs.srv import Trigger

from tmpi_control.errors import InputError
from tmpi_control.launching.environment import HOME_NAMESPACE, SUPERVISOR_PID, robot_namespace
from tmpi_control.settings import SETTINGS, Job, Settings, resolve, settings_of
from tmpi_control.settings.declaration import as_plain
from tmpi_control.settings.values import looks_like_setting, parse_values

# Best effort hears reliable publishers too, and a depth of one never serves an old message.
LATEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
EVERY_RECENT = QoSProfile(depth=50, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
EVERY_EPISODE = QoSProfile(depth=200, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def _is_meant_for_us(parameter: str, job: Job) -> bool:
    """Tell a setting from a parameter that a launch file gives all nodes."""
    if os.environ.get(SUPERVISOR_PID):  # The run's settings are checked, and all are given.
        return parameter != "config" and parameter in SETTINGS and job in SETTINGS[parameter].jobs
    return looks_like_setting(parameter)


class TmpiNode(Node):
    """A node whose parameters are the settings of its job."""

    tick_period = 0.05
    adjustable: tuple[str, ...] = ()
    """The settings that may be set while the node runs."""

    def __init__(self, name: str, job: Job) -> None:
        # A simulation started by hand must not land on a real robot's topics either.
        namespace = "tmpi_sim" if job == "learn" else HOME_NAMESPACE
        super().__init__(
            name, namespace=namespace, automatically_declare_parameters_from_overrides=True
        )
        self.job = job
        self.finished = False
        parameters = self.get_parameters_by_prefix("")
        given = {name: p.value for name, p in parameters.items() if _is_meant_for_us(name, job)}
        self.settings = self.settings_from(given)
        for setting in settings_of(job):
            if setting.name == "use_sim_time":  # rclpy declares this one itself.
                continue
            if setting.name in parameters:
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
        """Return the full name, before remapping, of one of the robot's topics."""
        ours = self.get_namespace()
        if not self.settings.sim:
            return join(robot_namespace(ours), name)
        # Whatever it is called or remapped to, a simulation's topic stays in our namespace.
        for topic in (join(ours, name.lstrip("/")), join(ours, "simulated", name.lstrip("/"))):
            if self.resolve_topic_name(topic).startswith(join(ours, "")):
                return topic
        raise InputError(f"a simulation cannot have {name} remapped out of {ours}")

    def distinct(self, topics: Iterable[str]) -> list[str]:
        """Return the topics, less those that are the same as an earlier one once remapped."""
        firsts: dict[str, str] = {}
        for topic in topics:
            firsts.setdefault(self.resolve_topic_name(topic), topic)
        return list(firsts.values())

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
