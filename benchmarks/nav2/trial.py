"""The Gazebo robot behind Nav2, and a client that sends it goals."""

import math
from contextlib import contextmanager

import numpy as np
from nav2_msgs.action import FollowPath, NavigateToPose
from rclpy.action import ActionClient

from benchmarks.common import FRESH_SEED
from benchmarks.nav2 import room
from benchmarks.nav2.stack import nav2, tree_for
from support.courses import track_error
from support.follow_path_client import SUCCEEDED
from support.messages import path_message
from support.probe import Probe
from support.processes import TMPI, Plant, Process, options
from tmpi_control.geometry import Pose, placed_in, wrap

SPEED = 0.46
OURS = {"config": "nav2", "autostart": True, "robot_radius": 0.22}
STOCK_GOAL_TOLERANCE = 0.25
GOALS = 10


class Trial:
    """Sends goals, and notes what the robot does on the floor."""

    def __init__(self, robot):
        self.robot, self.probe, self.clients = robot, Probe(), {}

    def drive(self, kind, server, goal):
        """Return whether a goal succeeded, the track until the robot stood, and its feedback."""
        probe, robot, feedback = self.probe, self.robot, []
        if server not in self.clients:
            self.clients[server] = ActionClient(probe.node, kind, server)
        probe.until(self.clients[server].server_is_ready)
        first = len(robot.states)
        accepted = self.clients[server].send_goal_async(goal, lambda m: feedback.append(m.feedback))
        probe.until(accepted.done)
        ending = accepted.result().get_result_async()
        probe.until(lambda: ending.done() or len(robot.states) > first + 20 * 90, 300)
        if not ending.done():
            accepted.result().cancel_goal_async()
        probe.until(lambda: ending.done() and robot.is_stopped())
        track = np.array([state["pose"] for state in robot.states[first:]])
        return ending.result().status == SUCCEEDED, track, feedback

    def follow(self, controller, course):
        """Return the error, the time and the track, each until Nav2 would call the goal met."""
        start = Pose(*self.robot.states[-1]["pose"])
        headings = np.arctan2(*np.gradient(course, axis=0).T[::-1])
        poses = [
            placed_in(start, Pose(*point, yaw)) for point, yaw in zip(course, headings, strict=True)
        ]
        goal = FollowPath.Goal(
            path=path_message([*poses[:-1:2], poses[-1]], "map"), controller_id=controller
        )
        succeeded, track, _ = self.drive(
            FollowPath, "tmpi/follow_path" if controller == "ours" else "follow_path", goal
        )
        track = ((track[:, :2] - start[:2]) @ (1, 1j)) * np.exp(-1j * start.yaw)
        far = np.flatnonzero(abs(track - complex(*course[-1])) > STOCK_GOAL_TOLERANCE)
        track = np.c_[track.real, track.imag][: far[-1]]
        return track_error(track, course) if succeeded else math.inf, len(track) / 20, track

    def navigate(self, controller):
        """Return a row on all the goals."""
        rows = []
        for pose in room.goals(GOALS, FRESH_SEED + 1):
            goal = NavigateToPose.Goal(pose=stamped(pose), behavior_tree=tree_for(controller))
            succeeded, track, feedback = self.drive(NavigateToPose, "navigate_to_pose", goal)
            misses = math.dist(track[-1, :2], pose[:2]), abs(wrap(track[-1, 2] - pose[2]))
            clearance = room.clearance(room.PILLARS, track[:, :2] @ (1, 1j)).min()
            rows.append(
                (succeeded, feedback[-1].number_of_recoveries, len(track) / 20, *misses, clearance)
            )
        succeeded, recoveries, seconds, distances, turns, clearances = np.transpose(rows)
        return [
            f"{succeeded.sum():.0f} of {GOALS}",
            f"{recoveries.sum():.0f}",
            f"{seconds.sum():.0f}",
            f"{1000 * distances.mean():.0f}, {1000 * distances.max():.0f}",
            f"{turns.mean():.3f}, {turns.max():.3f}",
            f"{clearances.min():.2f}",
        ]


@contextmanager
def trial(model, controllers, floor, *, amcl=False):
    """Run the robot and Nav2."""
    habits = {"namespace": "", "stamped": False, "reliable": True, "floor": floor, "amcl": amcl}
    with (
        Plant(module="benchmarks.nav2.robot", physics={"model": model}, **habits) as robot,
        nav2(controllers, amcl=amcl),
    ):
        yield (running := Trial(robot))
        running.probe.close()


def follower(policy, out):
    """Start ours as docs/nav2.md has it."""
    process = Process(
        [*TMPI, "follow", *options(policy=policy, out=out, speed=SPEED, max_turn_rate=1.9, **OURS)]
    )
    process.says("no path on")
    return process


def learn(out):
    """Learn the robot as docs/nav2.md has it."""
    with Process([*TMPI, "robot", *options(out=out, **OURS)]) as learning:
        assert learning.wait(300) == 0, learning.output


def stamped(pose):
    """Return a pose in the map as a message."""
    [message] = path_message([pose]).poses
    message.header.frame_id = "map"
    return message
