"""tmpi path."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from tmpi_control.cli.options import json_option, path_columns_option, show
from tmpi_control.errors import InputError, needs_extra

if TYPE_CHECKING:
    from tmpi_control.paths.files import PathFile, Waypoints

_BAG_FILES = (".mcap", ".db3", ".bag", ".zstd")


def _is_recording(source: Path) -> bool:
    return source.is_dir() or source.suffix in _BAG_FILES or source.name == "metadata.yaml"


def _read_recording(source: Path, odom_topic: str, frame: str) -> PathFile:
    """Return the drive in a run or a bag, as the file that --out would write."""
    from tmpi_control.paths.files import PathFile

    warnings: list[str] = []
    if (source / "config.yaml").exists() and not (source / "bag").is_dir():
        from tmpi_control.runs.tracking_log import driven_route

        waypoints = _in_frame(driven_route(source), source, frame)
    else:
        with needs_extra("bags"):
            from tmpi_control.bags.teaching import route_in_bag
        waypoints, warnings = route_in_bag(source, odom_topic, frame)
    return PathFile(waypoints, {name: name for name in waypoints.columns}, warnings)


def _in_frame(waypoints: Waypoints, source: Path, frame: str) -> Waypoints:
    from tmpi_control.paths.files import checked_frame

    if frame and waypoints.frame not in ("", checked_frame(frame)):
        raise InputError(f"{source} is in the frame '{waypoints.frame}', and has no TF")
    return waypoints._replace(frame=checked_frame(frame) or waypoints.frame)


def _read(source: Path, odom_topic: str, frame: str, columns: str) -> PathFile:
    from tmpi_control.paths.files import read_path_file

    if not _is_recording(source):
        file = read_path_file(source, columns=columns)
        return file._replace(waypoints=_in_frame(file.waypoints, source, frame))
    if columns:
        raise InputError(f"--path-columns is for a path file, and {source} is a bag or a run")
    return _read_recording(source, odom_topic, frame)


@click.command()
@click.argument("source", type=click.Path(path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), help="CSV file to create.")
@click.option("--odom-topic", default="", help="A bag's topic of poses. [default: the likeliest]")
@click.option("--path-frame", default="", help="Frame of the path. [default: a bag's map, if any]")
@path_columns_option
@json_option
def path(
    source: Path,
    out: Path | None,
    odom_topic: str,
    path_frame: str,
    path_columns: str,
    as_json: bool,
) -> None:
    """Show the path in a file, or take the route that was driven in a bag or a run."""
    from tmpi_control.paths.path import Path as Way
    from tmpi_control.paths.summary import extent_of, speed_range_of, summary_of
    from tmpi_control.runs.files import replace_file

    if out and out.exists():
        raise InputError(f"{out} exists, and is never overwritten: choose another --out")
    file = _read(source, odom_topic, path_frame, path_columns)
    waypoints = file.waypoints
    way = Way.through(*waypoints)
    figures = {
        "points": len(waypoints.poses),
        "length_m": round(way.length, 3),
        "extent_m": extent_of(way),
        "speed_limits_mps": speed_range_of(file),
        "columns": file.columns,
        "frame": waypoints.frame or None,
        "end_to_start_m": round(way.gap, 3),
        "final_yaw_rad": way.final_yaw,
        "warnings": file.warnings,
    }
    lines = summary_of(file, way, with_columns=not _is_recording(source))
    if out:
        replace_file(out, waypoints.as_text().encode())
        lines.append(f"Path: {out}")
    show(figures, lines, as_json=as_json)
