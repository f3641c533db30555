"""tmpi path."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from tmpi_control.cli.options import json_option, show
from tmpi_control.errors import InputError, needs_extra

if TYPE_CHECKING:
    from tmpi_control.paths.files import Waypoints

_BAG_FILES = (".mcap", ".db3", ".bag", ".zstd")


def _read(source: Path, odom_topic: str, frame: str) -> tuple[Waypoints, list[str]]:
    from tmpi_control.paths.files import checked_frame, read_waypoints

    if (source / "config.yaml").exists() and not (source / "bag").is_dir():
        from tmpi_control.runs.tracking_log import driven_route

        waypoints = driven_route(source)
    elif source.is_dir() or source.suffix in _BAG_FILES or source.name == "metadata.yaml":
        with needs_extra("bags"):
            from tmpi_control.bags.teaching import route_in_bag
        return route_in_bag(source, odom_topic, frame)
    else:
        waypoints = read_waypoints(source)
    if frame and waypoints.frame not in ("", checked_frame(frame)):
        raise InputError(f"{source} is in the frame '{waypoints.frame}', and has no TF")
    return waypoints._replace(frame=checked_frame(frame) or waypoints.frame), []


@click.command()
@click.argument("source", type=click.Path(path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), help="CSV file to create.")
@click.option("--odom-topic", default="", help="A bag's topic of poses. [default: the likeliest]")
@click.option("--path-frame", default="", help="Frame of the path. [default: a bag's map, if any]")
@json_option
def path(source: Path, out: Path | None, odom_topic: str, path_frame: str, as_json: bool) -> None:
    """Show the path in a file, or take the route that was driven in a bag or a run."""
    from tmpi_control.paths.path import Path as Way
    from tmpi_control.runs.files import replace_file

    if out and out.exists():
        raise InputError(f"{out} exists, and is never overwritten: choose another --out")
    waypoints, warnings = _read(source, odom_topic, path_frame)
    way = Way.through(waypoints.poses)
    figures = {
        "points": len(waypoints.poses),
        "length_m": round(way.length, 3),
        "frame": waypoints.frame or None,
        "end_to_start_m": round(way.gap, 3),
        "final_yaw_rad": way.final_yaw,
        "warnings": warnings,
    }
    frame = f"the frame '{waypoints.frame}'" if waypoints.frame else "the odometry frame"
    lines = [
        f"{figures['points']:,} points over {way.length:.2f} m, in {frame}. "
        f"It ends {way.gap:.2f} m from its start.",
        *(f"Warning: {warning}." for warning in warnings),
    ]
    if out:
        replace_file(out, waypoints.as_text().encode())
        lines.append(f"Path: {out}")
    show(figures, lines, as_json=as_json)
