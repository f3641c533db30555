"""Running the real-robot loops on a robot in this process, faster than real time."""

from contextlib import AbstractContextManager

import numpy as np

from support.courses import track_error
from tmpi_control.control.driver import Driver
from tmpi_control.control.exercise import ExerciseFirst
from tmpi_control.control.follower import Follower
from tmpi_control.control.outcome import Outcome
from tmpi_control.control.steering import steering_for
from tmpi_control.geometry import STOP, Command, Pose, placed_in
from tmpi_control.learning.loop import LearningLoop, run_now
from tmpi_control.learning.registry import make_learner
from tmpi_control.learning.tmpi_pooled import TmpiPooled
from tmpi_control.paths.lesson import lesson_for
from tmpi_control.paths.path import Path
from tmpi_control.paths.route import Route
from tmpi_control.safety.car_arena import arena_for
from tmpi_control.safety.room import fit_to_arena
from tmpi_control.settings import resolve
from tmpi_control.sim.robot import SimulatedRobot
from tmpi_control.vehicle.drives import Drive

# Enough turn rate that neither controller has to slow down on the paths that compare them.
FOLLOWING = {"speed": 0.2, "max_turn_rate": 1.8}


class OwnSimulator(AbstractContextManager):
    """Our simulator, with the interface of the robots in `plant`."""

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

    def sensed_pose(self):
        return self.robot.true_pose

    true_pose = sensed_pose

    def __exit__(self, *_):
        pass


class Rig:
    """A loop, its driver and a robot. Tests replace `sense` and `act` to inject faults."""

    def __init__(self, settings, loop, robot, arena=None, on_stuck=None):
        self.settings, self.loop, self.robot = settings, loop, robot
        self.halts, self.track, self.floor_track = [], [], []
        self.driver = Driver(settings, loop, self.halts.append, arena, on_stuck)
        self.sense = lambda time, pose: (time + 1, pose)
        self.act = lambda command: command

    def run(self, seconds=600, until=lambda: False):
        end = self.robot.time + seconds - 1e-6
        while self.robot.time < end and not (self.loop.done or self.halts or until()):
            message = self.sense(self.robot.time, Pose(*self.robot.odometry()))
            command = message and self.driver.on_odometry(message[0], self.robot.time, message[1])
            self.robot.command(*self.act(command or STOP))
            self.robot.run(0.05)
            self.track.append(Pose(*self.robot.sensed_pose()))
            self.floor_track.append(Pose(*self.robot.true_pose()))
        return self

    @property
    def seconds(self):
        return len(self.track) * 0.05

    @property
    def arrived(self):
        return self.loop.done and self.loop.result.outcome is Outcome.ARRIVED

    def furthest(self):
        return np.hypot(*(np.array(self.track) - self.track[0])[:, :2].T).max()


def learning_rig(robot, exercise=True, **given):
    settings = fit_to_arena(resolve("robot", **given), given)
    arena, results, learner = arena_for(settings), [], make_learner(settings)
    loop = episodes = LearningLoop(learner, results.append, course=arena)
    if exercise and settings.algorithm == "tmpi_pooled":
        loop = ExerciseFirst(settings, episodes, arena, learner.learn_afresh, run_now)
    rig = Rig(settings, loop, robot, arena)
    rig.results, rig.learner, rig.episodes, rig.arena = results, learner, episodes, arena
    return rig


def following_rig(robot, points, policy=None, learner=None, frame="", lessons=None, **given):
    """Follow with a policy; or with a `learner`'s, which then goes on learning."""
    policy = learner.policy() if learner else policy
    given = {**FOLLOWING, "controller": "policy" if policy else "pure_pursuit", **given}
    settings, samples = resolve("follow", **given), []

    def learn(drive):
        if learner:
            learner.learn_also(drive)
            loop.estimate = learner.policy().estimate

    loop = Follower(settings, *steering_for(settings, policy), samples.append, learn)
    rig = Rig(settings, loop, robot, on_stuck=lambda: loop.give_up(Outcome.NO_PROGRESS))
    rig.lessons = lessons = [] if lessons is None else lessons

    def send(points):
        route = Route(Path.through(points, frame), settings.path_tolerance, settings.laps)
        loop.follow(route, lesson_for(route, settings.speed, lessons))

    rig.send = send
    send(points)
    rig.samples = samples
    return rig


def from_here(robot, points):
    """Return a path that is given as the robot sees it."""
    here = Pose(*robot.sensed_pose())
    return [
        placed_in(here, Pose(x, y, yaw[0] if yaw else 0))[: 2 + len(yaw)] for x, y, *yaw in points
    ]


def rms(values):
    return float(np.sqrt(np.mean(np.square(values))))


def following_learner(rig):
    """Return a learner that carries on, while following, from what a learning rig has learned."""
    learner = TmpiPooled(rig.settings, while_following=True)
    learner.take_over(rig.learner.policy(), rig.learner.knowledge())
    return learner


def random_drive(
    steps=400, obeys=lambda k, command: command, turn=1.0, speeds=(0.12, 0.12), **traits
):
    """Return our simulator's answer to commands that change every half second or so."""
    robot, random = SimulatedRobot(resolve("robot", **traits)), np.random.default_rng(0)
    poses, commands, command = [], [], None
    for k in range(steps):
        if command is None or random.random() < 0.2:
            command = Command(random.uniform(*speeds), random.uniform(-turn, turn))
        poses.append((robot.time, *robot.pose))
        commands.append((robot.time, *command))
        robot.step(obeys(k, command))
    return Drive(np.array(poses), np.array(commands))


def in_the_map(rig, localiser):
    """Let a following rig be told where its odometry is on the floor."""

    def sense(time, pose):
        rig.loop.placement.origin = Pose(*localiser.update(pose, rig.robot.true_pose()))
        return time + 1, pose

    rig.sense = sense
    return rig


def lap_errors(rig):
    """Return the RMS error of each lap that a following rig drove, by its true track."""
    route = rig.loop.goal.route
    laps = [int((route.length - s.remaining) / route.lap.length) for s in rig.samples]
    track = np.array(rig.track[: len(laps)])
    return [track_error(track[np.equal(laps, lap)], route.lap.points) for lap in range(route.laps)]
