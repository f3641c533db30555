"""A path file in figures and in words, so that a wrong column or unit is noticed."""

from __future__ import annotations

from tmpi_control.paths.files import PathFile
from tmpi_control.paths.path import Path


def extent_of(path: Path) -> dict[str, list[float]]:
    """Return the least and the greatest of x and of y, to a millimetre."""
    return {
        name: [round(float(end), 3) + 0.0 for end in (values.min(), values.max())]
        for name, values in zip("xy", path.points.T, strict=True)
    }


def summary_of(file: PathFile, path: Path, *, with_columns: bool = True) -> list[str]:
    """Return lines on the path through a file's waypoints: its size, and how it was read."""
    frame = f"the frame '{path.frame}'" if path.frame else "the odometry frame"
    spans = (f"{name} {low:.2f} to {high:.2f} m" for name, (low, high) in extent_of(path).items())
    sources = (r if r == name else f"{r} from {name:.80}" for r, name in file.columns.items())
    return [
        f"{len(file.waypoints.poses):,} points over {path.length:.2f} m, in {frame}. "
        f"It ends {path.gap:.2f} m from its start.",
        f"Extent: {', '.join(spans)}.",
        *[f"Columns: {', '.join(sources)}."] * with_columns,
        *(f"Warning: {warning}." for warning in file.warnings),
    ]
