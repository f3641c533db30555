"""Running a plan's nodes as child processes, where ros2 launch is absent."""

from __future__ import annotations

import os
import select
import subprocess
import sys
import termios
import time
import tty
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import cast

from tmpi_control.analysis.progress import say
from tmpi_control.errors import RunError
from tmpi_control.launching.environment import HAS_KEYS, START_KEY
from tmpi_control.launching.plan import Process, RunPlan
from tmpi_control.report.closing import complete_episodes
from tmpi_control.signals import EndRequest

_POLL_S = 0.02
_GRACE_S = 5.0
_REPORT_GRACE_S = 120.0


def supervise(plan: RunPlan, end_requested: EndRequest, for_ros: Sequence[str] = ()) -> None:
    """Run the nodes until one ends or a signal comes; raise RunError if any failed."""
    has_keys = plan.job != "learn" and sys.stdin.isatty() and _is_in_foreground()
    say(*plan.introduction())
    if has_keys:
        say(f"Press {START_KEY} to start, any other key to stop, Ctrl-C to end.")
    children = {p.name: _start(plan, p, for_ros, has_keys=has_keys) for p in plan.processes}
    essential = {p.name: children[p.name] for p in plan.processes if p.essential}
    try:
        with _single_keys() if has_keys else nullcontext():
            while not end_requested and all(child.poll() is None for child in essential.values()):
                if select.select([sys.stdin] if has_keys else [], [], [], _POLL_S)[0]:
                    _pass_keys(children["guard"])
        ended_first = [name for name, child in essential.items() if child.poll() is not None]
    finally:
        _end(children)
    if guard := children.get("guard"):
        statuses = {name: child.returncode for name, child in children.items()}
        plan.stop_abandoned_robot(statuses, cast("list[str]", guard.args))
    failures = [
        plan.failure(
            name, essential[name].returncode, ending=bool(end_requested) or name not in ended_first
        )
        for name in sorted(essential, key=lambda name: name not in ended_first)
    ]
    if any(failures):
        with suppress(RunError):
            complete_episodes(plan.folder)
        raise RunError(next(filter(None, failures)))


def _start(
    plan: RunPlan, process: Process, for_ros: Sequence[str], *, has_keys: bool
) -> subprocess.Popen[bytes]:
    takes_keys = has_keys and process.name == "guard"
    ros_arguments = [
        "--ros-args",
        "-r",
        f"__ns:={plan.namespace}",
        "--params-file",
        str(plan.folder.config),
        *for_ros,
    ]
    return subprocess.Popen(
        process.command + ros_arguments,
        env={**os.environ, **plan.environment, HAS_KEYS: "1" * has_keys},
        stdin=subprocess.PIPE if takes_keys else subprocess.DEVNULL,
        stdout=sys.stdout,
        bufsize=0,
    )


def _end(children: dict[str, subprocess.Popen[bytes]]) -> None:
    for child in children.values():
        child.terminate()
    started = time.monotonic()
    # Metrics waits for the others, and then draws the report.
    for name, child in sorted(children.items(), key=lambda item: item[0] == "metrics"):
        grace = _REPORT_GRACE_S if name == "metrics" else _GRACE_S
        try:
            child.wait(max(started + grace - time.monotonic(), 1))
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()


def _is_in_foreground() -> bool:
    try:
        return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except OSError:
        return True  # Not our controlling terminal, so reading it cannot suspend us.


def _pass_keys(guard: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        if guard.stdin:
            guard.stdin.write(os.read(sys.stdin.fileno(), 64))


@contextmanager
def _single_keys() -> Iterator[None]:
    """Get keys without Enter. Those typed before now are dropped, so none starts the robot."""
    before = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin, termios.TCSAFLUSH)
    try:
        yield
    finally:
        with suppress(termios.error):
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)
