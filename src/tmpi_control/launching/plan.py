"""Which processes a run has. ros2 launch and the tmpi command both start them from this."""

from __future__ import annotations

import os
import secrets
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from posixpath import join
from typing import NamedTuple

from tmpi_control.errors import InputError, needs_extra
from tmpi_control.launching.environment import (
    HOME_NAMESPACE,
    ROBOT_NAMESPACE,
    SUPERVISOR_PID,
    node_environment,
)
from tmpi_control.runs.folder import RunFolder
from tmpi_control.runs.given_path import GivenPath, create_run
from tmpi_control.runs.prepare import prepare
from tmpi_control.settings import SETTINGS, Job, Settings
from tmpi_control.settings.config_file import shipped_file
from tmpi_control.signals import ENDING_SIGNALS


class Process(NamedTuple):
    """A node to start. The run ends when any that is `essential` does."""

    name: str
    command: list[str]
    essential: bool = True


def _namespaces(settings: Settings, pushed: str) -> tuple[str, str]:
    """Return the namespace of the nodes, and that of the robot's relative topics."""
    chosen = settings.namespace.lstrip("/")
    # A launch file that pushes its argument `namespace` hands that to us too.
    if pushed.endswith(f"/{chosen}"):
        chosen = ""
    if settings.sim:
        return (join(pushed, chosen or f"tmpi_sim_{secrets.token_hex(3)}"),) * 2
    if chosen in ("", HOME_NAMESPACE):
        return join(pushed, HOME_NAMESPACE), pushed
    return (join(pushed, chosen),) * 2


@dataclass(frozen=True)
class RunPlan:
    """A checked run with its folder made, ready to start."""

    job: Job
    settings: Settings
    folder: RunFolder
    path: GivenPath | None
    namespace: str
    robot_namespace: str

    @classmethod
    def make(cls, job: Job, given: Mapping[str, object], pushed: str = "") -> RunPlan:
        """Check everything, and only then create the run folder. All goes under `pushed`."""
        settings = prepare(job, given)
        if settings.record:
            with needs_extra("bags"):
                import_module("tmpi_control.bags.writer")
        if settings.rviz and not shutil.which("rviz2"):
            raise InputError("setting 'rviz': rviz2 is not installed")
        namespaces = _namespaces(
            settings, join("/", SETTINGS["namespace"].parse(pushed.strip("/")))
        )
        return cls(job, *create_run(job, settings), *namespaces)

    @property
    def controller(self) -> str:
        """The name of the node whose end is the run's regular end."""
        return "follower" if self.job == "follow" else "learner"

    @property
    def environment(self) -> dict[str, str]:
        """The variables to add for every process."""
        ours = {SUPERVISOR_PID: str(os.getpid()), ROBOT_NAMESPACE: self.robot_namespace}
        return node_environment(simulated=self.settings.sim) | ours

    @property
    def processes(self) -> list[Process]:
        """The nodes, without their ROS arguments."""
        settings = self.settings
        wanted = {
            "guard": self.job != "learn",
            "simulator": settings.sim,
            self.controller: True,
            "metrics": True,
            "recorder": settings.record,
        }
        processes = [
            Process(name, [sys.executable, "-m", "tmpi_control.nodes", name, self.job])
            for name, is_wanted in wanted.items()
            if is_wanted
        ]
        if settings.rviz:
            processes.append(
                Process("rviz", ["rviz2", "-d", str(shipped_file("tmpi.rviz"))], False)
            )
        return processes

    def introduction(self, *, with_ros: bool = True) -> list[str]:
        """Return what the user should know as the run starts."""
        s = self.settings
        lines = [f"Run folder: {self.folder.path}"]
        if self.job != "follow":
            lines.append(f"Learning task {s.task} with {s.algorithm}, for {s.episodes:,} episodes.")
        if self.path:
            lines += self.path.summary()
        if s.resume:
            lines.append(f"Resuming {s.resume}.")
        if self.job == "robot":
            lines.append(
                f"At up to {s.speed:g} m/s, from {s.start_offset:g} m off each line, within "
                f"{s.arena_radius:g} m of the robot's start."
            )
        if s.sim and with_ros:
            lines.append(
                f"A simulation on this host; its topics and services are under {self.namespace}."
            )
        return lines

    def stop_abandoned_robot(self, statuses: Mapping[str, int], guard: Sequence[str]) -> None:
        """Run the brake, with the guard's command line, if it died with its last stand-in."""
        killed = {name for name, s in statuses.items() if s < 0 and -s not in ENDING_SIGNALS}
        if {"guard", "metrics"} <= killed and not self.settings.sim:
            command = list(guard)
            command[command.index("guard")] = "brake"
            subprocess.run(command, env=os.environ | self.environment, stdin=subprocess.DEVNULL)

    def failure(self, name: str, status: int, *, ending: bool) -> str:
        """Return what is wrong with a node's exit, if anything; `ending` is whether we asked."""
        if status == 0:
            return "" if ending or name == self.controller else f"the {name} node ended early"
        if ending and -status in ENDING_SIGNALS:
            return ""  # Caught while the interpreter was still starting.
        how = f"was killed by signal {-status}" if status < 0 else f"failed with status {status}"
        return f"the {name} node {how}"
