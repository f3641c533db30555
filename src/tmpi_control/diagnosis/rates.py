"""A whole recording as speed and turn rate: measured, commanded, and expected of its model."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tmpi_control.analysis.distance import noise_of
from tmpi_control.bags.recording import Recording
from tmpi_control.bags.timeouts import commanded_travel
from tmpi_control.geometry import Floats, running_total
from tmpi_control.vehicle.drives import Drive
from tmpi_control.vehicle.model import VehicleModel
from tmpi_control.vehicle.motion import PooledMotion

SPEED, TURN_RATE = range(2)
MOVING = np.array([[0.02], [0.1]])
"""The speed and the turn rate from which a robot is not standing."""
Mask = NDArray[np.bool_]
_STEP_S = 0.1
_STEADY_S = 1.5
_STALE_S = 2.0
_LEAST_STEADY_STEPS = 10


@dataclass(frozen=True)
class Rates:
    """Steps of about a tenth of a second. Rates have a row for each axis, and a column a step."""

    recording: Recording
    model: VehicleModel | None = None

    @cached_property
    def numbers(self) -> NDArray[np.intp]:
        """Which of the recording's poses the steps lie between."""
        last = len(self.recording.poses) - 1
        return np.arange(0, last + 1, min(self.recording.poses_per(_STEP_S), last))

    @cached_property
    def pose_times(self) -> Floats:
        """The time of each of the recording's poses, from the first on."""
        return self.since_start(self.recording.poses[:, 0])

    @cached_property
    def edges(self) -> Floats:
        """The times of those poses, from the first on."""
        return self.pose_times[self.numbers]

    @cached_property
    def spans(self) -> Floats:
        """The duration of each step."""
        return np.maximum(np.diff(self.edges), 1e-9)

    @cached_property
    def times(self) -> Floats:
        """The middle of each step."""
        return self.edges[1:] - self.spans / 2

    @cached_property
    def noise(self) -> Floats:
        """The deviations of the reported position and yaw, in a column."""
        return np.array([[noise_of(row)] for row in self.recording.travel])

    @cached_property
    def measured(self) -> Floats:
        """What the poses show."""
        measured: Floats = np.diff(self.recording.travel[:, self.numbers]) / self.spans
        return measured

    @cached_property
    def commanded(self) -> Floats:
        """What was asked. It is zero before the first command."""
        commands = self.recording.commands
        if not len(commands):
            return np.zeros_like(self.measured)
        times = self.recording.poses[self.numbers, 0]
        commanded: Floats = np.diff(commanded_travel(commands, times)) / self.spans
        return commanded

    @cached_property
    def command_age(self) -> Floats:
        """How long ago the last command was sent; infinite if long before the first pose."""
        sent = np.append(-np.inf, self.since_start(self.recording.commands[:, 0]))
        sent[sent < -_STALE_S] = -np.inf
        age: Floats = self.times - sent[np.searchsorted(sent, self.times, side="right") - 1]
        return age

    @cached_property
    def expected(self) -> Floats:
        """What the model does under the commands; without one, the commands times `gains`."""
        if self.model is None:
            return self.commanded * np.nan_to_num(self.gains, nan=1.0)
        drive = Drive(self.recording.poses[self.numbers], self.recording.commands)
        return PooledMotion([drive]).predict(self.model)[:2] / self.spans

    @cached_property
    def gains(self) -> Floats:
        """The usual share of a steady command that a moving robot delivers, or NaN; in a column."""
        low, high = self.extremes(self.commanded, _STEADY_S, 0.0)
        least = np.maximum(low, -high)
        measured = self.smoothed(self.measured, _STEADY_S / 3)
        steady = (least > 2 * MOVING) & (high - low < 0.1 * least) & self.is_sound
        steady &= (np.abs(measured) > MOVING).any(axis=0)
        return np.array(
            [
                [np.median(done[at] / asked[at]) if at.sum() >= _LEAST_STEADY_STEPS else np.nan]
                for done, asked, at in zip(measured, self.commanded, steady, strict=True)
            ]
        )

    @cached_property
    def is_sound(self) -> Mask:
        """Whether each step is free of gaps and jumps."""
        breaks = running_total(self.recording.gaps | self.recording.jumps)
        is_sound: Mask = np.diff(breaks[self.numbers]) == 0
        return is_sound

    @cached_property
    def is_moving(self) -> Mask:
        """Whether the robot moves in each step, by more than noise."""
        clear = MOVING / 2 + 6 * self.noise
        is_moving: Mask = np.logical_or(*(np.abs(self.smoothed(self.measured, 1.0)) > clear))
        return is_moving

    @cached_property
    def moving_seconds(self) -> float:
        """The time for which the robot moves, or is told to."""
        is_told = (np.abs(self.commanded) > 0).any(axis=0)
        return max(float(self.spans[self.is_moving | is_told].sum()), _STEP_S)

    def since_start(self, times: Floats) -> Floats:
        """Return times on the recording's clock as seconds from its first pose."""
        seconds: Floats = times - self.recording.poses[0, 0]
        return seconds

    def travel_at(self, times: Floats) -> Floats:
        """Return the reported way and turn up to these seconds from the first pose."""
        return np.array([np.interp(times, self.pose_times, row) for row in self.recording.travel])

    def smoothed(self, rates: Floats, seconds: float) -> Floats:
        """Return the mean of each row over this time about each step."""
        ends = np.clip(self.times + np.array([[-seconds], [seconds]]) / 2, 0, self.edges[-1])
        totals = [np.interp(ends, self.edges, row) for row in running_total(rates * self.spans)]
        means: Floats = np.diff(totals, axis=1)[:, 0] / np.maximum(ends[1] - ends[0], 1e-9)
        return means

    def extremes(self, rates: Floats, before: float, after: float) -> tuple[Floats, Floats]:
        """Return the least and the most of each row, from some seconds before a step to after."""
        step = max(float(np.median(self.spans)), _STEP_S / 2)
        back, ahead = (int(np.ceil(seconds / step - 1e-6)) for seconds in (before, after))
        padded = np.pad(rates, ((0, 0), (back, ahead)), mode="edge")
        low, high = rates.copy(), rates.copy()
        for shift in range(back + ahead + 1):
            shifted = padded[:, shift : shift + rates.shape[1]]
            np.minimum(low, shifted, out=low)
            np.maximum(high, shifted, out=high)
        return low, high

    def near(self, mask: Mask, before: float, after: float) -> Mask:
        """Tell which steps have one of the mask's within some seconds before or after them."""
        near: Mask = self.extremes(mask[None].astype(float), before, after)[1][0] > 0
        return near

    def within(self, stretches: Floats) -> Mask:
        """Tell which steps lie in rows of a start and an end, which are in order."""
        within: Mask = np.searchsorted(stretches.ravel(), self.times) % 2 == 1
        return within


def runs_of(mask: Mask) -> NDArray[np.intp]:
    """Return rows of the first number of each run of True, and the one after its last."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def joined(stretches: Floats, apart: float) -> Floats:
    """Return rows of a start and an end, with those that are less than `apart` made one."""
    if not len(stretches):
        return stretches
    is_break = stretches[1:, 0] - stretches[:-1, 1] >= apart
    return np.column_stack(
        [stretches[np.r_[True, is_break], 0], stretches[np.r_[is_break, True], 1]]
    )


def seconds_in(stretches: Floats) -> float:
    """Return the summed length of rows of a start and an end."""
    return float(np.diff(stretches).sum())
