"""Least squares under linear inequalities."""

from __future__ import annotations

import numpy as np
from scipy.linalg.lapack import dtrtri
from scipy.optimize import nnls

from tmpi_control.geometry import Floats


def constrained_least_squares(a: Floats, b: Floats, g: Floats, h: Floats) -> Floats:
    """Return the x of least |a x - b| with g x >= h. `a` has full rank, and some x must fit.

    The problem is turned into a least-distance one, whose dual is non-negative least squares:
    Lawson and Hanson, Solving Least Squares Problems, chapter 23.
    """
    whitening = dtrtri(np.linalg.cholesky(a.T @ a), lower=1)[0]
    free: Floats = whitening.T @ (whitening @ (b @ a))
    normals = whitening @ g.T
    lengths = np.linalg.norm(normals, axis=0)
    violations = (h - g @ free) / lengths
    if (worst := violations.max()) <= 0:
        return free
    dual = np.vstack([normals / lengths, violations / worst])
    target = np.eye(len(dual))[-1]
    residual = dual @ nnls(dual, target, maxiter=20 * len(h))[0] - target
    solution: Floats = free - whitening.T @ residual[:-1] * worst / residual[-1]
    return solution
