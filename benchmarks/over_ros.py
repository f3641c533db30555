"""tmpi robot and then tmpi follow, as processes, on Gazebo robots in real time."""

import resource
import time
from math import dist

import numpy as np

from benchmarks.common import FRESH_SEED, print_table, scratch_folder
from benchmarks.robots import Entry, gazebo_robots
from support.courses import arcs, track_error
from support.processes import Plant
from tmpi_control import load_policy

DELAY = 0.1


def cpu_seconds() -> float:
    """Return the processor time of all the children that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def row(entry: Entry) -> list[str]:
    """Learn a robot, and follow 12 m of arcs with it."""
    physics, learned = {**entry.physics, "delay": DELAY}, entry.name
    with Plant(physics=physics) as robot, robot.tmpi("robot", learned, autostart=True) as run:
        started = time.monotonic()
        assert run.wait() == 0, run.output
        learning = f"{time.monotonic() - started:.0f} s, {robot.furthest():.2f} m"
    turn, course = load_policy(learned).model.turn, arcs(FRESH_SEED, entry.size, length=12)
    np.savetxt("course.csv", course, delimiter=",", header="x,y", comments="")
    settings = {"policy": learned, "path": "course.csv", "autostart": True, **entry.limits}
    with Plant(physics=physics) as robot:
        started, used = time.monotonic(), cpu_seconds()
        with robot.tmpi("follow", f"{learned} follow", **settings) as run:
            assert run.wait() == 0, run.output
        seconds, used = time.monotonic() - started, cpu_seconds() - used
        track = [state["sensed"] for state in robot.states]
    return [
        entry.name,
        learning,
        f"{turn.dead_time:.3f} s, {turn.acceleration:.2f} rad/s²".replace("inf rad/s²", "none"),
        f"{1000 * track_error(track, course):.2f}",
        f"{1000 * dist(track[-1][:2], course[-1]):.1f}",
        f"{used / seconds:.0%} of {seconds:.0f} s",
    ]


if __name__ == "__main__":
    entries = [e for e in gazebo_robots(__doc__) if e.name != "diff_drive, true"]
    with scratch_folder():
        header = [
            "robot",
            "`robot`",
            "learned",
            "error, mm",
            "stop, mm",
            "`follow`, one core",
        ]
        print_table(header, map(row, entries))
