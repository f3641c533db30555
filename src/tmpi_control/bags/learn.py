"""A policy from recorded driving, with no robot."""

from __future__ import annotations

from collections.abc import Sequence

from tmpi_control.bags.driving import fit_recordings
from tmpi_control.bags.recording import Recording
from tmpi_control.bags.timeouts import with_timeouts
from tmpi_control.errors import InputError
from tmpi_control.learning.tmpi_pooled import TmpiPooled
from tmpi_control.settings import Settings
from tmpi_control.vehicle.estimate import Estimate
from tmpi_control.vehicle.fit import CannotTellError


def learn_from_recordings(
    recordings: Sequence[Recording], settings: Settings
) -> tuple[TmpiPooled, Estimate]:
    """Return a learner and its model of the recorded robot, or say what to record."""
    learner = TmpiPooled(settings)
    try:
        estimate, drives = fit_recordings(list(map(with_timeouts, recordings)), settings.vehicle)
        learner.learn_afresh(drives, estimate)
        if learner.estimator.estimate is None:
            raise CannotTellError(learner.trouble)
    except CannotTellError as error:
        raise InputError(
            f"cannot learn from this: {error}. Record the odometry and the commands for half a "
            "minute while the robot drives forward and turns left and right, changing about once "
            "a second."
        ) from error
    return learner, estimate
