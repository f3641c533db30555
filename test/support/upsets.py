"""What can befall the MuJoCo robot on a patrol, and how the follower fares."""

from math import inf
from typing import NamedTuple

import numpy as np

from support.courses import track_error, with_curvatures
from support.rigs import following_learner, following_rig, learning_rig
from tmpi_control.geometry import STOP, Command

# Swings to either side, every 2 m: at 0.2 m/s, any 20 s hold the same curves.
PATROL = with_curvatures(2.2 * np.cos(np.pi * np.arange(0, 22, 0.01)))
WINDOW_S = 20


def overridden(seconds, act):
    def upset(rig):
        rig.act = act
        rig.run(seconds).act = lambda command: command

    return upset


def pushed(rig):
    rig.robot.push(6, 0.15)
    rig.run(1).robot.push(0, 0)


CHANGES = {
    "a payload of 5 times its mass": lambda rig: rig.robot.load(5.5),
    "a tyre 5% flat": lambda rig: rig.robot.deflate(0.05),
    "a motor 20% weaker": lambda rig: setattr(rig.robot, "weak", 0.8 * rig.robot.weak),
    "three times the lag": lambda rig: setattr(rig.robot, "lag", 3 * rig.robot.lag),
}
DISTURBANCES = {
    "a push of 1 s": pushed,
    "a stall of 2.5 s": overridden(2.5, lambda command: STOP),
    "steered aside for 5 s": overridden(5, lambda c: Command(c.speed, c.turn_rate + 0.3)),
    "slowed to half for 15 s": overridden(15, lambda c: Command(c.speed / 2, c.turn_rate / 2)),
}


class Recovery(NamedTuple):
    before: float
    meanwhile: float
    after: float
    told_after_s: float
    learned_from_s: float
    """How much of the time for which a disturbance lasted is in the learner's pool."""


def recovery(make_robot, upset):
    """Return the errors in the 20 s before an upset, in the 20 s from it on, and in the next."""
    learner = following_learner(learning_rig(make_robot()).run())
    rig = following_rig(make_robot(), PATROL, learner=learner).run(2 * WINDOW_S)
    start, changes = rig.seconds, learner.estimator.changes
    upset(rig)
    lasted = 1 + np.array([start + 0.5, rig.seconds])  # By the rig's stamps, after the dead time.
    rig.run(start + 2 * WINDOW_S - rig.seconds, lambda: learner.estimator.changes > changes)
    told_after = rig.seconds - start if learner.estimator.changes > changes else inf
    rig.run(start + 2 * WINDOW_S - rig.seconds)
    windows = np.reshape(rig.track, (4, -1, 3))[1:]
    # Following is told from the exercise by its rate of 20 poses a second.
    pieces = [
        drive.poses[[0, -1], 0]
        for drive in learner.estimator.drives
        if drive.poses[1, 0] - drive.poses[0, 0] < 0.06
    ]
    overlap = sum(np.ptp(np.clip(piece, lasted.min(), lasted[1])) for piece in pieces)
    return Recovery(*(track_error(window, PATROL) for window in windows), told_after, overlap)
