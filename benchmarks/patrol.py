"""Eight hours of laps in the map, on our simulator, with the log and the learning of a real run."""

import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks.common import FRESH_SEED, measure, print_table, scratch_folder
from plant.localiser import Localiser
from support.courses import circuit
from support.processes import TMPI
from support.rigs import (
    OwnSimulator,
    following_learner,
    following_rig,
    in_the_map,
    learning_rig,
    rms,
)
from tmpi_control.runs.folder import RunFolder
from tmpi_control.runs.policy_file import save_policy
from tmpi_control.runs.tracking_log import TrackingLog

HOURS = 8
TRAITS = {"sim_turn_acceleration": 2, "sim_acceleration": 1, "seed": FRESH_SEED}


def patrol():
    """Yield a row for each hour."""
    learner = following_learner(learning_rig(OwnSimulator(**TRAITS)).run())
    settings = {"frame": "map", "laps": 10**6, "speed": 0.4}
    rig = following_rig(OwnSimulator(**TRAITS), circuit(FRESH_SEED), learner=learner, **settings)
    in_the_map(rig, Localiser(seed=FRESH_SEED))
    folder, goal = RunFolder.create("follow", rig.settings), rig.loop.goal
    log = TrackingLog(folder)
    log.set_path(goal.route.given)
    for hour in range(1, HOURS + 1):
        steps, errors = np.empty((2, 3600 * 20))
        for number in range(len(steps)):
            laps, started = goal.laps_done, time.process_time()
            sample = rig.run(0.05).samples.pop()
            log.add(sample, None)
            if goal.laps_done > laps:
                log.add_lap(sample.time)
                save_policy(folder.policy, learner, lessons=rig.lessons)
            steps[number], errors[number] = time.process_time() - started, sample.cross_track
            del rig.track[:], rig.floor_track[:]
        megabytes = psutil.Process().memory_info().rss // 10**6
        times = (f"{1000 * value:.2f}" for value in (np.median(steps), steps.mean()))
        yield hour, goal.laps_done, *times, megabytes, f"{1000 * rms(errors):.2f}"


if __name__ == "__main__":
    with scratch_folder():
        print_table(
            ["hour", "laps", "median step, ms", "mean, with fits", "MB", "RMS error, mm"], patrol()
        )
        [run] = Path("runs").iterdir()
        cost = measure(*TMPI, "report", run)
        log, page = ((run / name).stat().st_size / 1e6 for name in ("tracking.csv", "report.html"))
        print(
            f"\nThe log has {log:.0f} MB. `tmpi report` takes {cost.seconds:.1f} s and "
            f"{cost.megabytes:.0f} MB, for a page of {page:.1f} MB."
        )
