"""The robots that controllers are compared on, each with the limits that its maker gives."""

import argparse
from typing import NamedTuple

from plant.gazebo_robot import GazeboRobot
from plant.mujoco_robot import MujocoRobot


class Entry(NamedTuple):
    """A robot; `size` scales the paths to it."""

    name: str
    physics: dict
    speed: float
    max_turn_rate: float
    size: float = 1.0
    vehicle: str = "differential"

    @property
    def limits(self) -> dict:
        """The settings under which it follows."""
        return {"speed": self.speed, "max_turn_rate": self.max_turn_rate, "vehicle": self.vehicle}

    @property
    def learning(self) -> dict:
        """The settings under which it learns: the defaults, but that a car needs room."""
        return self.limits | {"arena_radius": 6} if self.vehicle == "car" else {}

    def make(self, delay: float) -> GazeboRobot | MujocoRobot:
        """Return the robot, standing."""
        kind = GazeboRobot if "model" in self.physics else MujocoRobot
        return kind(**self.physics, delay=delay)


TURTLEBOTS = {"waffle": (0.46, 1.9), "burger": (0.22, 2.8), "turtlebot4": (0.5, 2.0)}


def gazebo_robots(description: str, parser: argparse.ArgumentParser | None = None) -> list[Entry]:
    """Return Gazebo's own robots, and the TurtleBots whose files the command line names."""
    parser = parser or argparse.ArgumentParser(description=description)
    for name in TURTLEBOTS:
        parser.add_argument(f"--{name}", metavar="SDF")
    files = vars(parser.parse_args())
    models = [(name, files[name], *limits) for name, limits in TURTLEBOTS.items() if files[name]]
    entries = [
        Entry(f"{name}, {pose}", {"model": file, "pose": pose}, *limits)
        for name, file, *limits in models
        for pose in ("wheels", "true")
    ]
    # By its wheels the skid-steer is the same as the other, whose own frame is far off its axle.
    shipped = [("diff_drive", "wheels"), ("diff_drive", "true"), ("diff_drive_skid", "true")]
    return entries + [
        Entry(f"{name}, {pose}", {"model": name, "pose": pose}, 0.5, 1.0, size=2.0)
        for name, pose in shipped
    ]


def gazebo_cars() -> list[Entry]:
    """Return Gazebo's car, for paths with radii from 3 m on."""
    return [
        Entry(
            f"ackermann_steering, {pose}",
            {"model": "ackermann_steering", "pose": pose},
            0.9,
            1.0,
            7.5,
            "car",
        )
        for pose in ("wheels", "true")
    ]


def mujoco_robots(seed: int) -> list[Entry]:
    """Return our own robots: lagging, with a weak wheel, and with or without pose noise."""
    return [
        Entry(
            f"MuJoCo, lag {lag}" + ", noisy" * any(noise),
            {"lag": lag, "weak": weak, "noise": noise, "seed": seed},
            0.2,
            1.8,
        )
        for noise in ((0, 0), (0.002, 0.01))
        for lag, weak in ((0.1, 0.92), (0.2, 0.85))
    ]
