"""Learn on the MuJoCo robot over ROS, then follow fresh paths, against tuned pure pursuit.

Pure pursuit gets its best lookahead for each robot and path, tuned on that very path.
"""

from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path as File

import numpy as np
from joblib import Parallel, delayed
from scipy.spatial import cKDTree

from benchmarks.common import FRESH_SEED, print_table, scratch_folder
from plant.mujoco_robot import MujocoRobot as Robot
from support.processes import Plant, episode_rows
from support.rigs import FOLLOWING, pursuit_error, rms
from tmpi_control.paths.path import Path
from tmpi_control.runs.tracking_log import read_tracking

T = np.linspace(0, 1, 500)
HEADING = 1.3 * np.sin(5 * np.pi * T**1.3)
PATHS = {
    "chirp": np.cumsum(np.c_[np.cos(HEADING), np.sin(HEADING)], axis=0) * 5 / len(T),
    "figure eight": np.loadtxt(
        File(__file__).parents[1] / "config/figure_eight.csv", delimiter=",", skiprows=1
    ),
}
LOOKAHEADS = np.geomspace(0.06, 0.5, 20).round(3).tolist()
ROBOTS = [
    {"delay": delay, "lag": lag, "weak": weak, "noise": noise, "seed": FRESH_SEED}
    for noise, (delay, lag, weak) in product(
        ((0, 0), (0.002, 0.01)), ((0.1, 0.1, 0.92), (0.25, 0.2, 0.85), (0.4, 0.12, 0.88))
    )
]
AT_ONCE = 3


def best_lookahead(physics: dict, name: str) -> float:
    """Tune pure pursuit on the same physics, in this process, where it is quick."""
    return min(
        LOOKAHEADS, key=lambda size: pursuit_error(lambda: Robot(**physics), PATHS[name], size)
    )


def follow(
    physics: dict, domain: list[str], name: str, out: str, **controller: object
) -> np.ndarray:
    """Return the RMS error against odometry and against the truth, and of turn-rate changes."""
    with (
        Plant(domain, physics=physics) as robot,
        robot.tmpi(
            "follow", out, domain, path=f"{name}.csv", autostart=True, **FOLLOWING, **controller
        ) as run,
    ):
        assert run.wait(300) == 0, run.output
        driven = np.array([s["pose"][:2] for s in robot.states if s["command"][0] > 0])
    path, log = Path(PATHS[name]), read_tracking(File(out, "tracking.csv"))
    true_errors = cKDTree(path.at(np.arange(0, path.length, 1e-4))).query(driven)[0]
    return np.array(
        [1000 * rms(log["cross_track"]), 1000 * rms(true_errors), rms(np.diff(log["turn_rate"]))]
    )


def rows(number: int, lookaheads: dict) -> list[list[str]]:
    """Learn one robot, and follow each path with both controllers."""
    physics, out = ROBOTS[number], f"robot{number}"
    domain = ["env", f"ROS_DOMAIN_ID={number + 1}"]  # So that runs at once do not meet.
    with (
        Plant(domain, physics=physics) as robot,
        robot.tmpi("robot", out, domain, autostart=True, seed=FRESH_SEED + number) as run,
    ):
        assert run.wait(600) == 0, run.output
        moving = [state["wall"] for state in robot.states if state["moving"]]
        outcomes = [row["outcome"] for row in episode_rows(out)]
        failed = [k for k, outcome in enumerate(outcomes, 1) if outcome != "success"]
        learned = f"{moving[-1] - moving[0]:.0f} s, {robot.furthest():.2f} m, {failed}"
    table = []
    for name in PATHS:
        lookahead = lookaheads[number, name]
        ours = follow(physics, domain, name, f"{out} {name}", policy=out)
        theirs = follow(
            physics,
            domain,
            name,
            f"{out} {name} pursuit",
            controller="pure_pursuit",
            lookahead=lookahead,
        )
        table.append(
            [
                "{delay}, {lag}, {weak}".format(**physics)
                + (", noisy" if any(physics["noise"]) else ""),
                learned,
                name,
                f"{ours[0]:.1f} / {theirs[0]:.1f} = {ours[0] / theirs[0]:.2f}",
                f"{ours[1]:.1f} / {theirs[1]:.1f}",
                f"{ours[2]:.3f} / {theirs[2]:.3f}",
                f"{lookahead:.2f}",
            ]
        )
    return table


if __name__ == "__main__":
    cases = list(product(range(len(ROBOTS)), PATHS))
    tuned = dict(
        zip(
            cases,
            Parallel(-1)(delayed(best_lookahead)(ROBOTS[n], p) for n, p in cases),
            strict=True,
        )
    )
    with scratch_folder(), ThreadPoolExecutor(AT_ONCE) as pool:
        for name, points in PATHS.items():
            np.savetxt(f"{name}.csv", points, delimiter=",", header="x,y", comments="")
        print_table(
            [
                *(
                    "dead time, lag, weak wheel",
                    "learning: time, furthest, episodes not won",
                    "path",
                ),
                *("error by odometry, mm", "true error, mm", "chatter, rad/s", "lookahead, m"),
            ],
            (
                row
                for table in pool.map(lambda n: rows(n, tuned), range(len(ROBOTS)))
                for row in table
            ),
        )
