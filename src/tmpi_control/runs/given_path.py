"""The path that a run is given. Its file is read once, as it may change or be a pipe."""

from __future__ import annotations

import pathlib
from dataclasses import dataclass, replace
from functools import cached_property
from math import atan2

from tmpi_control.errors import InputError
from tmpi_control.paths.closing import closed
from tmpi_control.paths.curves import first_too_tight, reversing_at_cusps
from tmpi_control.paths.files import PathFile, read_path_file
from tmpi_control.paths.path import Path
from tmpi_control.paths.route import BEHIND, Route
from tmpi_control.paths.summary import summary_of
from tmpi_control.runs.folder import RunFolder
from tmpi_control.runs.following import policy_to_follow
from tmpi_control.runs.npz import read_npz, write_npz
from tmpi_control.settings import Job, Settings


@dataclass(frozen=True)
class GivenPath:
    """The file that the setting `path` names, checked against the other settings."""

    file: PathFile
    settings: Settings

    @classmethod
    def read(cls, settings: Settings) -> GivenPath:
        """Read the file, or raise InputError."""
        name = pathlib.Path(settings.path)
        given = cls(read_path_file(name, settings.path_frame, settings.path_columns), settings)
        if settings.laps > 1:
            closed(given.path)
        if settings.vehicle == "car":
            given._check_curves()
        return given

    def _check_curves(self) -> None:
        from tmpi_control.control.steering import steering_for  # Only a car waits for scipy.

        settings, stored = self.settings, policy_to_follow(self.settings)
        radius = steering_for(settings, stored.policy if stored else None)[1].turning_radius
        route = reversing_at_cusps(Route(self.path, settings.path_tolerance, settings.laps))
        if curve := first_too_tight(route, radius):
            raise InputError(
                f"path file {settings.path}: at x {curve.x:.2f} y {curve.y:.2f}, "
                f"{curve.along:.1f} m from its start, it has a radius of {curve.radius:.2f} m, "
                f"but the car needs {radius:.2f} m"
            )

    @cached_property
    def path(self) -> Path:
        """In the frame that the run takes it to be in."""
        # The simulator has no map, so a taught route is rehearsed in its odometry frame.
        is_rehearsal = self.settings.sim and not self.settings.path_frame
        poses, frame, speeds = self.file.waypoints
        return Path.through(poses, "" if is_rehearsal else frame, speeds)

    def summary(self) -> list[str]:
        """Return what the user should know of it before the robot moves."""
        size, *details = summary_of(self.file, self.path, ceiling=self.settings.speed)
        laps = self.settings.laps
        total = [f"{laps:,} laps make {laps * closed(self.path).length:.2f} m."] if laps > 1 else []
        return [f"Path: {size}", *total, *details]

    def settings_near_it(self) -> Settings:
        """Put a simulated robot at the path's start if it is too far away.

        A car that the user did not place is put there too, facing along the path.
        """
        settings, path = self.settings, self.path
        if not settings.sim:
            return settings
        x, y = path.points[0].tolist()
        is_placed = settings.sim_x or settings.sim_y or settings.sim_yaw
        if settings.vehicle == "car" and path.length and not is_placed:
            dx, dy = (path.at([BEHIND])[0] - (x, y)) * (-1 if path.backwards[0] else 1)
            return replace(settings, sim_x=x, sim_y=y, sim_yaw=atan2(dy, dx))
        if path.project(settings.sim_x, settings.sim_y)[1][:2].min() > settings.max_offset:
            return replace(settings, sim_x=x, sim_y=y)
        return settings

    def keep_in(self, folder: RunFolder) -> None:
        """Store it exactly, for the follower's process."""
        poses, _, speeds = self.file.waypoints
        optional = {} if speeds is None else {"speeds": speeds}
        write_npz(folder.given_path, {"poses": poses, "frame": self.path.frame, **optional})


def create_run(job: Job, settings: Settings) -> tuple[Settings, RunFolder, GivenPath | None]:
    """Read the path, if there is one, and only then make the run folder with it inside."""
    if not settings.path:
        return settings, RunFolder.create(job, settings), None
    given = GivenPath.read(settings)
    settings = given.settings_near_it()
    folder = RunFolder.create(job, settings)
    given.keep_in(folder)
    return settings, folder, given


def path_to_drive(folder: RunFolder, settings: Settings) -> Path:
    """Return the path that was checked for a run."""
    if not folder.given_path.exists():  # The user made the folder, so nothing has read the file.
        return GivenPath.read(settings).path
    stored = read_npz(folder.given_path, "stored path")
    return Path.through(stored["poses"], str(stored["frame"]), stored.get("speeds"))
