"""How far a robot drove, when its reported position is noisy."""

from __future__ import annotations

import numpy as np

from tmpi_control.geometry import Floats, as_points, running_total
from tmpi_control.paths.path import spaced_out

_CLEAR_SIGMAS = 10.0
_LEAST_NOISE = 1e-6
_SURE_CHORD, _LONGEST_DETOUR = 0.02, 3.0
_THIRD_DIFFERENCE_GAIN = 20**0.5
_MEDIAN_SIGMAS_IN_THE_PLANE, _MEDIAN_SIGMAS_ON_A_LINE = 1.177, 0.674


def noise_of(samples: np.ndarray) -> float:
    """Return the white noise on a smooth series, of numbers or of points, as its deviation.

    A sample that only repeats the one before tells nothing.
    """
    fresh = samples[np.diff(samples, prepend=np.nan) != 0]
    if len(fresh) < 8:
        return 0.0
    usual = _MEDIAN_SIGMAS_IN_THE_PLANE if np.iscomplexobj(fresh) else _MEDIAN_SIGMAS_ON_A_LINE
    return float(np.median(np.abs(np.diff(fresh, 3)))) / (usual * _THIRD_DIFFERENCE_GAIN)


def driven(places: Floats) -> Floats:
    """Return the way from each row of x and y to the next, in chords too long to be noise."""
    points = as_points(places)
    steps, noise = np.abs(np.diff(points)), noise_of(points)
    if noise < _LEAST_NOISE:
        return steps
    ways = _in_chords(places, steps, _CLEAR_SIGMAS * noise)
    # Noise that was filtered is larger than it looks from sample to sample, but gets nowhere.
    chords = _in_chords(places, ways, _SURE_CHORD)
    return np.where(ways > _LONGEST_DETOUR * chords, chords, ways)


def _in_chords(places: Floats, steps: Floats, shortest: float) -> Floats:
    """Return the steps, scaled so that they add up to chords of at least this length."""
    marks = spaced_out(places, shortest)
    if len(marks) > 1:
        marks.append(len(places) - 1)
    stepped = running_total(steps)
    way = running_total(np.abs(np.diff(as_points(places[marks]))))
    scaled: Floats = np.diff(np.interp(stepped, stepped[marks], way))
    return scaled
