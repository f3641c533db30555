"""A path file in figures and in words, so that a wrong column or unit is noticed."""

from __future__ import annotations

import numpy as np

from tmpi_control.paths.files import PathFile
from tmpi_control.paths.path import Path


def extent_of(path: Path) -> dict[str, list[float]]:
    """Return the least and the greatest of x and of y, to a millimetre."""
    return {
        name: [round(float(end), 3) + 0.0 for end in (values.min(), values.max())]
        for name, values in zip("xy", path.points.T, strict=True)
    }


def speed_range_of(file: PathFile) -> list[float] | None:
    """Return the lowest and the highest speed limit, to a mm/s, if the file has any."""
    if (speeds := file.waypoints.speeds) is None:
        return None
    return [round(float(end), 3) for end in (np.nanmin(speeds), np.nanmax(speeds))]


def _speed_lines(file: PathFile, ceiling: float) -> list[str]:
    if not (speeds := speed_range_of(file)):
        return []
    lowest, highest = speeds
    capped = f" The setting 'speed' caps them at {ceiling:g} m/s." * (ceiling < highest)
    return [f"Speed limits: {lowest:.2f} to {highest:.2f} m/s.{capped}"]


def summary_of(
    file: PathFile, path: Path, *, with_columns: bool = True, ceiling: float = np.inf
) -> list[str]:
    """Return lines on the path through a file's waypoints: its size, and how it was read."""
    frame = f"the frame '{path.frame}'" if path.frame else "the odometry frame"
    spans = (f"{name} {low:.2f} to {high:.2f} m" for name, (low, high) in extent_of(path).items())
    sources = (r if r == name else f"{r} from {name:.80}" for r, name in file.columns.items())
    return [
        f"{len(file.waypoints.poses):,} points over {path.length:.2f} m, in {frame}. "
        f"It ends {path.gap:.2f} m from its start.",
        f"Extent: {', '.join(spans)}.",
        *_speed_lines(file, ceiling),
        *[f"Columns: {', '.join(sources)}."] * with_columns,
        *(f"Warning: {warning}." for warning in file.warnings),
    ]
