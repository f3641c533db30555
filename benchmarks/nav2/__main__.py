"""Learn the robot behind Nav2's smoother, follow fixed paths, and then navigate among pillars."""

import argparse
import math
import os
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from nav2_msgs.action import FollowPath, NavigateToPose
from rclpy.action import ActionClient

from benchmarks.common import FRESH_SEED, print_table, scratch_folder
from benchmarks.nav2 import room
from benchmarks.nav2.stack import candidates, nav2, tree_for
from support.courses import arcs, track_error, waves
from support.follow_path_client import SUCCEEDED
from support.messages import path_message
from support.probe import Probe
from support.processes import TMPI, Plant, Process, options
from tmpi_control.geometry import Pose, placed_in, wrap
from tmpi_control.report.chart import BLUE, GREY, ORANGE, Chart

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
            [stamped] = path_message([pose]).poses
            stamped.header.frame_id = "map"
            goal = NavigateToPose.Goal(pose=stamped, behavior_tree=tree_for(controller))
            succeeded, track, feedback = self.drive(NavigateToPose, "navigate_to_pose", goal)
            misses = math.dist(track[-1, :2], pose[:2]), abs(wrap(track[-1, 2] - pose[2]))
            clearance = room.clearance(track[:, :2] @ (1, 1j)).min()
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
def trial(model, controllers, *, in_room):
    """Run the robot and Nav2."""
    habits = {"namespace": "", "stamped": False, "reliable": True, "in_room": in_room}
    with (
        Plant(module="benchmarks.nav2.robot", physics={"model": model}, **habits) as robot,
        nav2(controllers),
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


def draw(course, tracks, file):
    """Draw the README's picture."""
    chart = Chart("", "x (m)", "y (m)", equal=True)
    chart.line(*course.T, "path", color=GREY, linewidth=5)
    for name, label, colour in (
        ("RPP", "Nav2's pure pursuit, stock", ORANGE),
        ("ours", "ours", BLUE),
    ):
        chart.line(*tracks[name].T, label, color=colour, linewidth=1.4)
    file.write_bytes(chart.render("png"))


def compare(model, picture):
    """Print both tables."""
    tried, courses = candidates(SPEED), (arcs(FRESH_SEED), waves(FRESH_SEED))
    with trial(model, tried, in_room=False) as running:
        with Process([*TMPI, "robot", *options(out="learned", **OURS)]) as learning:
            assert learning.wait(300) == 0, learning.output
        errors = {name: running.follow(name, courses[0])[0] for name in tried if "_" in name}
        best = [
            min((n for n in errors if n.startswith(kind)), key=errors.get)
            for kind in ("RPP", "MPPI")
        ]
        names = ["RPP", best[0], "MPPI", best[1], "ours"]
        with follower("learned", "followed"):
            laps = {name: [running.follow(name, course) for course in courses] for name in names}
    rows = (
        [name, *(f"{1000 * error:.1f} in {seconds:.1f}" for error, seconds, _ in laps[name])]
        for name in names
    )
    print_table(["controller", "arcs", "waves"], rows)
    if picture:
        draw(courses[0], {name: lap[0][2] for name, lap in laps.items()}, picture)

    def navigated(name):
        with (
            trial(model, {n: tried[n] for n in names[:-1]}, in_room=True) as running,
            follower("learned", name),
        ):
            return [name, *running.navigate(name)]

    print()
    header = [
        "controller",
        "succeeded",
        "recoveries",
        "s",
        "mm off: mean, worst",
        "rad off",
        "clearance, m",
    ]
    print_table(header, map(navigated, reversed(names)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--waffle", required=True, metavar="SDF", type=os.path.abspath)
    parser.add_argument("--picture", metavar="PNG", type=lambda name: Path(name).absolute())
    arguments = parser.parse_args()
    os.environ["ROS_DOMAIN_ID"] = "87"  # Nav2's topics are at the root.
    with scratch_folder():
        compare(arguments.waffle, arguments.picture)
