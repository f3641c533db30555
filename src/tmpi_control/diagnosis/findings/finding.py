"""One thing that is wrong, and the phrases that findings share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from tmpi_control.diagnosis.config import DIFF_DRIVE, MPPI, PURSUIT, SMOOTHER, Config
from tmpi_control.diagnosis.rates import Rates, seconds_in
from tmpi_control.geometry import Floats

AXES = ("speed", "turn rate")
UNITS = ("m/s", "rad/s")
OWNERS = {
    MPPI: "MPPI",
    SMOOTHER: "the velocity smoother",
    PURSUIT: "pure pursuit",
    DIFF_DRIVE: DIFF_DRIVE,
}
NEVER = np.empty((0, 2))
_LISTED = 3
_SHOWN_S, _MARGIN_S = 25.0, 3.0


class Severity(IntEnum):
    """What a finding costs."""

    IMPRECISE = 1
    MISBEHAVES = 2
    UNSAFE = 3


class Plot(NamedTuple):
    """Named series of times and values."""

    caption: str
    unit: str
    series: Mapping[str, tuple[Floats, Floats]]


@dataclass(frozen=True)
class Finding:
    """Times are seconds from the first pose."""

    kind: str
    severity: Severity
    headline: str
    evidence: str
    advice: str
    plot: Plot
    stretches: Floats = field(default_factory=NEVER.copy)
    figures: Mapping[str, Any] = field(default_factory=dict)

    @property
    def seconds(self) -> float:
        """How long it lasted in all."""
        return seconds_in(self.stretches)


def when(stretches: Floats) -> str:
    """Return the longest stretches in words."""
    longest = np.sort(np.argsort(-np.diff(stretches)[:, 0], kind="stable")[:_LISTED])
    listed = ", ".join(
        f"{start:.1f} to {end:.1f} s" if end - start >= 0.15 else f"{start:.1f} s"
        for start, end in stretches[longest].tolist()
    )
    more = len(stretches) - _LISTED
    return f"at {listed}" + f" and {more:,} more times" * (more > 0)


def about_the_longest(stretches: Floats, times: Floats) -> slice:
    """Return which of these times to show, so that the longest stretch can be made out."""
    if not len(stretches):
        return slice(None)
    start, end = stretches[np.diff(stretches).argmax()]
    return slice(
        *np.searchsorted(times, (start - _MARGIN_S, min(end + _MARGIN_S, start + _SHOWN_S)))
    )


def rates_plot(rates: Rates, axis: int, stretches: Floats = NEVER) -> Plot:
    """Return commanded against measured: about the longest stretch, or else throughout."""
    shown, series = about_the_longest(stretches, rates.times), {}
    if len(rates.recording.commands):
        commanded = np.where(np.isinf(rates.command_age), np.nan, rates.commanded[axis])
        is_angle = rates.recording.steers_by_angle and axis
        series["commanded, for a 1 m wheelbase" if is_angle else "commanded"] = commanded
    series["measured"] = np.where(rates.is_sound, rates.smoothed(rates.measured, 0.2)[axis], np.nan)
    return Plot(
        f"{' and '.join(name.split(',')[0] for name in series).capitalize()} {AXES[axis]}.",
        f"{AXES[axis]} ({UNITS[axis]})",
        {name: (rates.times[shown], values[shown]) for name, values in series.items()},
    )


def to_set(config: Config, *names: str) -> str:
    """Return a sentence with those of these parameters that have a value, or nothing."""
    parts = [
        f"{listed} for {OWNERS[owner]}"
        for owner, values in config.items()
        if (listed := ", ".join(f"{name}: {values[name]}" for name in names if name in values))
    ]
    return f"Set {'; '.join(parts)}." if parts else ""


def sentences(parts: Sequence[str]) -> str:
    """Join those that are not empty."""
    return " ".join(filter(None, parts))
