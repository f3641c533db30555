"""Any Gazebo model, stepped from this process. Gazebo has a Python of its own, so it is a child."""

import math
import os
import secrets
import subprocess
from multiprocessing import Pipe
from pathlib import Path
from tempfile import TemporaryDirectory

from plant.base import Robot
from plant.gazebo_world import world_around

GAZEBO = Path(__file__).parents[2] / ".gazebo"
IS_INSTALLED = (GAZEBO / "installed").exists()
SETTLING_S = 1.0


class GazeboRobot(Robot):
    """Reports its wheels' odometry or its true pose, `rate` times a second."""

    def __init__(
        self,
        model,
        pose="wheels",
        delay=0.1,
        noise=(0.0, 0.0),
        seed=0,
        rate=20,
        tick=0.005,
    ):
        """`model` is an SDF file or one of Gazebo's worlds."""
        super().__init__(delay, noise, seed)
        self.tick, self.ticks_per_report = tick, round(1 / rate / tick)
        self.source = ("wheels", "true").index(pose)
        self.poses = [(0.0, 0.0, 0.0)] * 2
        shipped = GAZEBO / "share/gz/gz-sim/worlds" / f"{model}.sdf"
        self.folder = TemporaryDirectory()
        world = Path(self.folder.name, "world.sdf")
        world.write_text(world_around(shipped if shipped.exists() else model, tick, rate))
        self.server, theirs = Pipe()
        with theirs:
            script = Path(__file__).with_name("gazebo_server.py")
            self.process = subprocess.Popen(
                [GAZEBO / "bin/python", "-I", script, world, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env={
                    "PATH": os.defpath,
                    "HOME": self.folder.name,
                    "GZ_IP": "127.0.0.1",
                    "GZ_PARTITION": secrets.token_hex(8),
                },
            )
        self.run(SETTLING_S)

    def advance(self, ticks, command):
        end = self.ticks + ticks
        reports = end % self.ticks_per_report == 0
        self.server.send((ticks, tuple(map(float, command)), end * self.tick * reports))
        if reports:
            self.last_true_pose, self.poses = self.true_pose(), self.server.recv()

    def true_pose(self):
        return self.poses[1]

    def sensed_pose(self):
        return self.poses[self.source]

    def is_moving(self):
        return math.dist(self.last_true_pose, self.true_pose()) > 1e-4

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.server.close()
        self.folder.cleanup()
