"""Whether the lookahead that tmpi bag analyze advises works, on robots that others built."""

import json
from functools import partial
from pathlib import Path

from joblib import Parallel, delayed

from benchmarks.common import FRESH_SEED, measure, print_table, scratch_folder
from benchmarks.robots import Entry, gazebo_robots
from support.bags import write_bag
from support.contest import best_lookahead
from support.courses import arcs, waves
from support.processes import TMPI
from support.their_driving import Recorded

STOCK_LOOKAHEAD = 0.6
PURSUIT = "nav2_regulated_pure_pursuit_controller"


def drive(entry: Entry, delay: float, course: list, lookahead: float) -> tuple[float, Recorded]:
    """Return the error of pure pursuit on a new robot, and the drive."""
    with entry.make(delay) as robot:
        recorded = Recorded(robot).hold(0, 0, 1)
        return recorded.pursue(course, entry.speed, entry.max_turn_rate, lookahead), recorded


def analysed(recorded: Recorded) -> dict:
    """Return what the command makes of a drive's bag."""
    with scratch_folder():
        write_bag(Path("bag"), recorded.messages(gyro=True))
        return json.loads(measure(*TMPI, "bag", "analyze", "bag", "--json").output)


def row(entry: Entry, delay: float) -> list[str]:
    """Record Nav2's stock lookahead on each path, and then try the advice there."""
    cells, findings = [], set()
    for shape in (arcs, waves):
        lap = partial(drive, entry, delay, shape(FRESH_SEED + 2, entry.size))
        stock, recorded = lap(STOCK_LOOKAHEAD)
        advised = analysed(recorded)["config"].get(PURSUIT, {}).get("lookahead_dist")
        if advised is None:
            cells.append(f"{1000 * stock:.1f}, no advice")
            continue
        error, recorded = lap(advised)
        findings |= {finding["kind"] for finding in analysed(recorded)["findings"]}
        best, least = best_lookahead(lambda size, lap=lap: lap(size)[0], advised)
        cells.append(
            f"{1000 * stock:.1f} | {1000 * error:.2f} at {advised:.2f} | "
            f"{1000 * least:.2f} at {best:.2f} | {error / least:.2f}"
        )
    return [entry.name, str(delay), *cells, ", ".join(sorted(findings)) or "none"]


if __name__ == "__main__":
    cases = [(entry, delay) for entry in gazebo_robots(__doc__) for delay in (0.1, 0.3)]
    columns = ["stock", "advised", "best", "ratio"]
    print_table(
        ["robot, pose", "dead time", *columns * 2, "findings with the advice"],
        Parallel(2, return_as="generator")(delayed(row)(*case) for case in cases),
    )
