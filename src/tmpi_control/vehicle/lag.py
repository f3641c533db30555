"""First-order lags over many steps at once."""

from __future__ import annotations

import numpy as np
from scipy.linalg.lapack import dtbtrs

from tmpi_control.geometry import Floats


def run_recurrence(decay: Floats, inputs: Floats) -> Floats:
    """Return y with y[k] = decay[k] y[k - 1] + inputs[k], for each column of `inputs`."""
    bands = np.ones((2, len(decay)))
    bands[1, :-1] = -decay[1:]
    solution: Floats = dtbtrs(bands, inputs, uplo="L", diag="U")[0]
    return solution


def lag_matrix(spans: Floats, lag: float) -> Floats:
    """Return the map from a lag's first state and each step's input to each step's mean output."""
    inputs = np.eye(len(spans) + 1)
    if not lag:
        return inputs[1:]
    decay = np.r_[0.0, np.exp(-spans / lag)]
    states = run_recurrence(decay, (1 - decay)[:, None] * inputs)
    means: Floats = inputs[1:] - lag * np.diff(states, axis=0) / spans[:, None]
    return means
