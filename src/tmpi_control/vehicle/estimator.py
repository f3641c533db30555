"""Learning a robot as it drives, and telling a changed robot from a passing disturbance."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from tmpi_control.geometry import Floats
from tmpi_control.vehicle.drives import Drive, steps_in
from tmpi_control.vehicle.estimate import Estimate
from tmpi_control.vehicle.fit import CannotTellError, fit_model, seen_in
from tmpi_control.vehicle.model import VehicleModel
from tmpi_control.vehicle.pool import (
    POOL_STEPS,
    SURPRISE,
    fit_the_obedient,
    misfit_of,
    thinned,
    usual_misfit,
)
from tmpi_control.vehicle.residuals import NEGLIGIBLE_RATES
from tmpi_control.vehicle.retuning import differs_materially, retuned

_TRUSTED_STEPS = 100
_REFIT_GROWTH = 0.15
_LONGEST_MEMORY_STEPS = 4 * POOL_STEPS
_STEPS_BETWEEN_SEARCHES = 300
_RECENT = 8
_FURTHER = 1.25
_LEAST_SPEED_GAIN = 0.1
_LEAST_SPEED_SHARE = 0.7
"""A robot that is slowed more than this is being held back, as by a collision monitor."""


class Estimator:
    """Takes drive after drive, and publishes each better `estimate` as a new, immutable one."""

    def __init__(
        self, witnesses: int, vehicle: type[VehicleModel] = VehicleModel, *, retunes: bool = False
    ) -> None:
        """Believe in a changed robot once `witnesses` drives in a row agree on it.

        With `retunes`, gains and timing follow the latest drives where these differ from the pool.
        """
        self.estimate: Estimate | None = None
        self.drives: list[Drive] = []
        self.changes = 0
        """How often the robot was found to have changed."""
        self.trouble = ""
        """Why the driving has shown nothing, if so."""
        self._witnesses, self._vehicle, self._retunes = witnesses, vehicle, retunes
        self._went_further = False
        self._pooled: Estimate | None = None
        self._doubtful: deque[Drive] = deque(maxlen=witnesses)
        self._recent: deque[Drive] = deque(maxlen=_RECENT)
        self._recent_misfits: deque[Floats] = deque(maxlen=2 * _RECENT)
        self._steps = self._fitted_at = self._searched_at = 0

    def start_from(self, drives: Sequence[Drive], estimate: Estimate | None = None) -> None:
        """Begin anew with these drives. They are fitted, unless their estimate is given."""
        try:
            self._restart(
                *((estimate, drives) if estimate else fit_the_obedient(drives, self._vehicle))
            )
        except CannotTellError as error:
            self.drives, self.trouble = thinned(drives), str(error)

    def add(self, drive: Drive) -> None:
        """Learn from a drive, unless something other than our commands moved the robot."""
        estimate = self.estimate
        try:
            if estimate is None or estimate.steps < _TRUSTED_STEPS:
                self._pool(drive, former=None)
            else:
                self._weigh(estimate, drive)
        except CannotTellError as error:
            self.trouble = "" if estimate else str(error)

    def _weigh(self, estimate: Estimate, drive: Drive) -> None:
        """Hold drives back, from an unexplained one on, until it is clear what they mean."""
        doubtful = self._doubtful
        doubtful.append(drive)
        lately = bearable = SURPRISE * usual_misfit(estimate, doubtful)
        # Smooth driving fits far better than the pool does, and so shows a smaller disturbance.
        if len(self._recent_misfits) >= _RECENT and not _goes_further(doubtful, estimate):
            worst = np.max(self._recent_misfits, axis=0)
            lately = np.minimum(SURPRISE * (worst + NEGLIGIBLE_RATES), bearable)
        misfits = np.array([misfit_of(estimate.model, [each]) for each in doubtful])
        odd = (misfits > lately).any(axis=1)
        if not odd.any():
            self._recent_misfits.append(misfits[-1])
            doubtful.clear()
            self._pool(drive, self._pooled)
            self._retune()
        elif odd.sum() >= 2 and (self._is_witnessed or _goes_further(doubtful, estimate)):
            # A model must explain each of them, and at least halve what was odd.
            self._explain(estimate, np.clip(misfits / 2, lately, bearable))

    @property
    def _is_witnessed(self) -> bool:
        return len(self._doubtful) == self._witnesses

    def _explain(self, estimate: Estimate, bearable: Floats) -> None:
        """Take the doubtful drives if they show more of the same robot, or else a changed one."""
        doubtful = list(self._doubtful)

        def explains(candidate: Estimate) -> bool:
            misfits = np.array([misfit_of(candidate.model, [drive]) for drive in doubtful])
            return not _is_held_back(candidate, estimate) and bool((misfits <= bearable).all())

        if not (alone := next(filter(explains, _changed_models(doubtful, estimate)), None)):
            return
        pool = thinned([*self.drives, *doubtful])
        joint = fit_model(pool, self._pooled)
        fits_the_past = misfit_of(joint.model, self.drives) < _FURTHER * usual_misfit(estimate)
        if explains(joint) and fits_the_past.all():
            self._restart(joint, pool)
        elif self._is_witnessed and differs_materially(alone.model, estimate.model, doubtful):
            self._change(alone, doubtful, estimate)
        elif self._is_witnessed:
            self._restart(joint, pool)
            self._recent.extend(doubtful)
            self._retune()

    def _pool(self, drive: Drive, former: Estimate | None) -> None:
        self.drives = thinned([*self.drives, drive])
        self._recent.append(drive)
        self._steps += drive.steps
        further = former is not None and _goes_further([drive], former)
        due = _REFIT_GROWTH * min(self._fitted_at, _LONGEST_MEMORY_STEPS)
        if further or self.estimate is None or self._steps - self._fitted_at >= due:
            # A search for new terms costs ten refits.
            self._went_further |= further
            interval = _STEPS_BETWEEN_SEARCHES if self._went_further else self._searched_at
            search = self._steps >= self._searched_at + interval
            self._went_further &= not search
            self._publish(fit_model(self.drives, former, search=search, vehicle=self._vehicle))
            self._fitted_at = self._steps
            self._searched_at = self._steps if search else self._searched_at

    def _retune(self) -> None:
        """Follow a change that is too small, or too well hidden by noise, to be a surprise."""
        recent, pooled = list(self._recent), self._pooled
        if not (self._retunes and pooled and self.estimate and len(recent) >= self._witnesses):
            return
        better = retuned(pooled, self.estimate.model, recent)
        if not better or _is_held_back(better, pooled):
            return
        if differs_materially(better.model, pooled.model, recent):
            self._change(_wary(better), recent[-self._witnesses :], pooled)
        else:
            self.estimate = better

    def _change(self, changed: Estimate, drives: list[Drive], former: Estimate) -> None:
        # A few gentle drives fit better than the robot can be predicted in general.
        misfit = {name: max(value, former.misfit[name]) for name, value in changed.misfit.items()}
        self._restart(replace(changed, misfit=misfit), drives)
        self._recent.extend(drives)
        self.changes += 1

    def _restart(self, estimate: Estimate, drives: Sequence[Drive]) -> None:
        self._publish(estimate)
        self.drives = thinned(drives)
        self._steps = self._fitted_at = self._searched_at = steps_in(self.drives)
        for memory in (self._doubtful, self._recent, self._recent_misfits):
            memory.clear()

    def _publish(self, estimate: Estimate) -> None:
        if estimate.model.drive.gain < _LEAST_SPEED_GAIN:
            raise CannotTellError("the robot does not move forward")
        self.estimate = self._pooled = estimate
        self.trouble = ""


def _changed_models(drives: Sequence[Drive], former: Estimate) -> Iterator[Estimate]:
    """Yield fits of a few drives. The least change is the best guess for all other driving."""
    for search in (False, True):
        with suppress(CannotTellError):
            yield fit_model(drives, _wary(former), search=search)


def _wary(estimate: Estimate) -> Estimate:
    """Allow for a longer stopping distance, which a change may have brought unseen."""
    halved = {"drive.braking": estimate.ramp("drive.braking") / 2}
    return replace(estimate, assured={**estimate.assured, **halved})


def _is_held_back(candidate: Estimate, former: Estimate) -> bool:
    speed = candidate.seen["speed"]
    now, before = (each.model.settled(speed, 0.0)[0] for each in (candidate, former))
    return now < _LEAST_SPEED_SHARE * before and speed <= _FURTHER * former.seen.get("speed", 0)


def _goes_further(drives: Sequence[Drive], estimate: Estimate) -> bool:
    return any(
        value > _FURTHER * estimate.seen.get(name, np.inf) + 1e-3
        for name, value in seen_in(drives).items()
    )
