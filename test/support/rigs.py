"""Running the real-robot loops on a robot in this process, faster than real time."""

import numpy as np

from tmpi_control.control.driver import Driver
from tmpi_control.control.following import FollowingLoop, adapted_to_paths
from tmpi_control.geometry import STOP, Command, Pose
from tmpi_control.learning.loop import LearningLoop
from tmpi_control.learning.registry import make_learner
from tmpi_control.paths.path import Path
from tmpi_control.safety.arena import Arena, fit_to_arena
from tmpi_control.settings import resolve
from tmpi_control.sim.robot import SimulatedRobot

# Enough turn rate that neither controller has to slow down on the paths that compare them.
FOLLOWING = {"speed": 0.2, "max_turn_rate": 1.8}


class OwnSimulator:
    """Our simulator, with the interface of the MuJoCo robot."""

    def __init__(self, period=0.05, **settings):
        self.robot = SimulatedRobot(resolve("robot", **settings), period=period)
        self.held = STOP

    @property
    def time(self):
        return self.robot.time

    def command(self, speed, turn_rate):
        self.held = Command(speed, turn_rate)

    def run(self, seconds):
        self.robot.step(self.held)

    def odometry(self):
        return self.robot.pose

    true_pose = odometry


class Rig:
    """A loop, its driver and a robot. Tests replace `sense` and `act` to inject faults."""

    def __init__(self, settings, loop, robot, on_jump=None):
        self.settings, self.loop, self.robot = settings, loop, robot
        self.halts, self.track = [], []
        self.driver = Driver(settings, loop, self.halts.append, on_jump)
        self.sense = lambda time, pose: (time + 1, pose)
        self.act = lambda command: command

    def run(self, seconds=600, until=lambda: False):
        end = self.robot.time + seconds
        while self.robot.time < end and not (self.loop.done or self.halts or until()):
            message = self.sense(self.robot.time, Pose(*self.robot.odometry()))
            command = message and self.driver.on_odometry(message[0], self.robot.time, message[1])
            self.robot.command(*self.act(command or STOP))
            self.robot.run(0.05)
            self.track.append(self.robot.true_pose())
        return self

    def furthest(self):
        return np.hypot(*(np.array(self.track) - self.track[0])[:, :2].T).max()


def learning_rig(robot, **given):
    settings = fit_to_arena(resolve("robot", **given), given)
    arena, results = Arena(settings), []
    loop = LearningLoop(make_learner(settings), results.append, course=arena)
    rig = Rig(settings, loop, robot, arena.follow_jump)
    rig.results, rig.learner = results, loop.learner
    return rig


def following_rig(robot, points, policy=None, **given):
    settings, samples = resolve("follow", **{**FOLLOWING, **given}), []
    loop = FollowingLoop(settings, policy and adapted_to_paths(policy, settings), samples.append)
    loop.follow(Path(points))
    rig = Rig(settings, loop, robot)
    rig.samples = samples
    return rig


def rms(values):
    return float(np.sqrt(np.mean(np.square(values))))


def pursuit_error(make_robot, points, lookahead):
    """Return pure pursuit's RMS cross-track error, or infinity if it does not get to the end."""
    rig = following_rig(make_robot(), points, lookahead=lookahead)
    rig.run(120, until=lambda: rig.loop.problem)
    return rms([sample.cross_track for sample in rig.samples]) if rig.loop.done else np.inf
