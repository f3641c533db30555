"""The time that one step of following takes, with and without the learner's thread at work."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.common import FRESH_SEED, print_table
from support.courses import arcs
from support.rigs import OwnSimulator, following_rig, learning_rig
from tmpi_control.control.driver import THREAD_SWITCH_S
from tmpi_control.vehicle.fit import fit_model

TRAITS = {
    **{"seed": FRESH_SEED, "sim_delay": 0.3, "sim_acceleration": 1, "sim_turn_acceleration": 2},
    **{"sim_slip": 0.1, "sim_top_wheel_speed": 0.6, "sim_position_noise": 0.001},
}


def row(metres: int, speed: float, *, fitting: bool) -> list[str]:
    """Time the steps of the first minute on a path."""
    learner = learning_rig(OwnSimulator(**TRAITS)).run().learner
    course = arcs(FRESH_SEED, max(1, 2 * speed), metres)
    rig = following_rig(OwnSimulator(**TRAITS), course, learner.policy(), speed=speed)
    step, seconds = rig.loop.step, []

    def timed(*state: object) -> object:
        started = time.perf_counter()
        command = step(*state)
        seconds.append(time.perf_counter() - started)
        return command

    def keep_fitting() -> None:
        while fitting and rig.loop.step is timed:
            fit_model(learner.estimator.drives)

    rig.loop.step = timed
    with ThreadPoolExecutor() as thread:
        thread.submit(keep_fitting)
        rig.run(60).loop.step = step
    times = (f"{1000 * value:.2f}" for value in np.quantile(seconds, (0.5, 0.99, 1)))
    return [f"{len(course):,}", str(speed), "yes" if fitting else "no", *times]


if __name__ == "__main__":
    sys.setswitchinterval(THREAD_SWITCH_S)
    cases = [(12, 0.45, False), (9_000, 0.45, False), (100, 2.0, False), (12, 0.45, True)]
    print_table(
        ["points", "speed", "while fitting", "median, ms", "99%", "worst"],
        (row(metres, speed, fitting=fitting) for metres, speed, fitting in cases),
    )
