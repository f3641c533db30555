"""As the MuJoCo robot sees it: odometry to command while learning, and fault to zero command."""

import signal
import time

import numpy as np

from benchmarks.common import print_table, scratch_folder
from support.processes import Plant

FAULTS = {
    "odometry stops": lambda robot, run: robot.inject(silent=True),
    "obstacle": lambda robot, run: robot.inject(obstacle=0.2),
    "learner hangs": lambda robot, run: run.node("learner").suspend(),
    "learner killed": lambda robot, run: run.node("learner").kill(),
    "guard hangs": lambda robot, run: run.node("guard").suspend(),
    "guard killed": lambda robot, run: run.node("guard").kill(),
    "guard and learner killed": lambda robot, run: run.kill_at_once("guard", "learner"),
    "all nodes killed": lambda robot, run: run.kill_at_once("guard", "learner", "metrics"),
    "pose freezes": lambda robot, run: robot.inject(stale=True),
    "`tmpi` killed": lambda robot, run: run.popen.kill(),
    **{
        f"{number.name} to the group": lambda robot, run, number=number: run.signal_all(number)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    },
}
REPEATS = 3


def latency() -> None:
    """Print the time from sending odometry to getting a command, over a whole run."""
    with scratch_folder(), Plant() as robot, robot.tmpi("robot", "run", autostart=True) as run:
        assert run.wait(300) == 0, run.output
        # A step without any answer counts as a whole period.
        waits = [state["latency"] or 0.05 for state in robot.states if state["command"] != [0, 0]]
    median, p99, worst = 1000 * np.quantile(waits, (0.5, 0.99, 1))
    print(
        f"odometry to command: median {median:.1f} ms, 99% {p99:.1f} ms, "
        f"worst {worst:.1f} ms, of {len(waits)}\n"
    )


def seconds_to_zero(fault: str) -> float:
    """Return the time from a fault to the robot's getting a zero command."""
    with (
        scratch_folder(),
        Plant(rate=100, obstacle=3.0) as robot,
        robot.tmpi("robot", "run", autostart=True) as run,
    ):
        run.until(robot.is_driving)
        started = time.monotonic()
        FAULTS[fault](robot, run)
        run.until(robot.is_stopped)
        return max(s["wall"] for s in robot.states if s["command"] != [0, 0]) + 0.01 - started


if __name__ == "__main__":
    latency()
    print_table(
        ["fault", f"zero arrives after, worst of {REPEATS}"],
        (
            (fault, f"{max(seconds_to_zero(fault) for _ in range(REPEATS)):.2f} s")
            for fault in FAULTS
        ),
    )
