"""Changes and passing disturbances on a patrol, and stops, with robots learned by default."""

from functools import partial
from math import dist, isfinite

import numpy as np
from joblib import Parallel, delayed

from benchmarks.common import FRESH_SEED, print_table
from plant.mujoco_robot import MujocoRobot
from support.rigs import OwnSimulator, following_learner, following_rig, learning_rig
from support.upsets import CHANGES, DISTURBANCES, recovery

CORNERS = [(0, 0), (4, 0), (4, 2), (2, 2)]
SPEEDS = (0.1, 0.3, 0.6)
STOPPING = {
    "braking 0.5 m/s²": partial(OwnSimulator, seed=FRESH_SEED, sim_braking=0.5),
    "braking 0.25 m/s², dead time 0.4 s": partial(
        OwnSimulator, seed=FRESH_SEED, sim_braking=0.25, sim_delay=0.4
    ),
    "deadband 0.06 m/s and 0.25 rad/s": partial(
        OwnSimulator, seed=FRESH_SEED, sim_deadband=0.06, sim_turn_deadband=0.25
    ),
    "MuJoCo, wheel deadband 0.035 m/s": partial(MujocoRobot, deadband=0.035),
}


def upset_row(name: str) -> list[str]:
    """Return the errors around an upset, without and with pose noise."""
    row = [name]
    for noise in ((0, 0), (0.002, 0.01)):
        make_robot = partial(MujocoRobot, 0.25, 0.12, 0.93, noise, FRESH_SEED)
        seen = recovery(make_robot, (CHANGES | DISTURBANCES)[name])
        row.append(", ".join(f"{1000 * error:.2f}" for error in seen[:3]))
        row.append(f"{seen.told_after_s:.0f} s" if isfinite(seen.told_after_s) else "no")
    return row


def stop_row(name: str) -> list[str]:
    """Return how far the robot passes a corner or the end, and how near the end it stops."""
    learned, row = learning_rig(STOPPING[name]()).run(), [name]
    for speed in SPEEDS if "MuJoCo" in name else (*SPEEDS, 2.0):
        learner = following_learner(learned)
        rig = following_rig(STOPPING[name](), CORNERS, learner=learner, speed=speed).run()
        x, y, _ = np.array(rig.track).T
        passed = max(x.max() - 4, y.max() - 2, 2 - x[y > 1].min(), 0)
        row.append(f"{1000 * passed:.1f}, {1000 * dist(rig.track[-1][:2], CORNERS[-1]):.1f}")
    return row


if __name__ == "__main__":
    print_table(
        ["upset", "error, mm", "told", "with noise", "told"],
        Parallel(-1)(map(delayed(upset_row), CHANGES | DISTURBANCES)),
    )
    print()
    print_table(
        ["robot", *(f"{speed} m/s" for speed in (*SPEEDS, 2.0))],
        Parallel(-1)(map(delayed(stop_row), STOPPING)),
    )
