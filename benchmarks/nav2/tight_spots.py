"""Behind Nav2 with AMCL: a narrow door, a box in the way, and a goal through several poses."""

import argparse
import math
import os
import re

import numpy as np
from nav2_msgs.action import FollowPath, NavigateThroughPoses, NavigateToPose

from benchmarks.common import FRESH_SEED, print_table, scratch_folder
from benchmarks.nav2 import room
from benchmarks.nav2.stack import RPP, tree_for
from benchmarks.nav2.trial import OURS, follower, learn, stamped, trial
from plant.world import Body
from support.messages import path_message

BODY = Body(OURS["robot_radius"])
LANE_Y, BOX_X = -2.0, -1.0


def navigate(running, pose):
    """Drive to a pose by the stock tree."""
    goal = NavigateToPose.Goal(pose=stamped(pose), behavior_tree=tree_for("ours"))
    return running.drive(NavigateToPose, "navigate_to_pose", goal)


def through_the_door(running, random, count):
    """Yield drives from one side to the other, which meet the door at an angle."""
    for number in range(count):
        x = room.DOOR_X + (-1) ** number * random.uniform(0.7, 1.3)
        y = random.choice([-1, 1]) * random.uniform(0.7, 1.5)
        yield navigate(running, (x, y, random.uniform(-math.pi, math.pi)))


def past_a_box(running, gap, count):
    """Yield drives along a given lane, with an unmapped box this far from the footprint's way."""
    lane = [(x, LANE_Y, 0.0) for x in np.linspace(-2.5, 0.4, 60)]
    for _ in range(count):
        running.robot.inject(boxes=[])
        navigate(running, lane[0])
        running.robot.inject(boxes=[box_beside_lane(gap)])
        goal = FollowPath.Goal(path=path_message(lane, "map"))
        yield running.drive(FollowPath, "tmpi/follow_path", goal)
    running.robot.inject(boxes=[])


def box_beside_lane(gap):
    """Return its centre."""
    return BOX_X, LANE_Y + BODY.half_width + gap + room.BOX / 2


def through_poses(running):
    """Yield one drive round the room."""
    poses = [(-0.5, -0.5, 2.0), (-2.0, 0.5, 1.0), (-0.5, 1.5, 0.0), (0.0, 0.0, -1.5)]
    goal = NavigateThroughPoses.Goal(
        poses=[*map(stamped, poses)], behavior_tree=tree_for("ours", "navigate_through_poses")
    )
    yield running.drive(NavigateThroughPoses, "navigate_through_poses", goal)


def row(name, drives, run, boxes=()):
    """Return the figures of some drives."""
    world, logged = room.with_boxes(room.DOOR, boxes), len(run.output)
    succeeded, tracks, _ = zip(*drives, strict=True)
    steps = np.concatenate([np.c_[np.diff(t[:, :2], axis=0), t[1:, 2]] for t in tracks])
    forwards = steps[:, 0] * np.cos(steps[:, 2]) + steps[:, 1] * np.sin(steps[:, 2])
    return [
        name,
        f"{sum(succeeded)} of {len(tracks)}",
        f"{np.mean([len(track) / 20 for track in tracks]):.1f}",
        len(re.findall("goal aborted", run.output[logged:])),
        f"{1000 * min(world.nearest(BODY, track)[0].min() for track in tracks):.0f}",
        f"{-forwards[forwards < 0].sum() / len(tracks):.2f}",
    ]


def rows(running, run, seed):
    """Yield a row for each kind of drive."""
    yield row("a door of 0.7 m", through_the_door(running, np.random.default_rng(seed), 16), run)
    for name, gap in (("a box 10 cm beside the way", 0.1), ("a box 5 cm into the way", -0.05)):
        yield row(name, past_a_box(running, gap, 3), run, [box_beside_lane(gap)])
    yield row("`NavigateThroughPoses`", through_poses(running), run)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--waffle", required=True, metavar="SDF", type=os.path.abspath)
    parser.add_argument("--seed", type=int, default=FRESH_SEED)
    arguments, stock = parser.parse_args(), {"FollowPath": RPP}
    with scratch_folder():
        with trial(arguments.waffle, stock, "hall"):
            learn("learned")
        with (
            trial(arguments.waffle, stock, "door", amcl=True) as running,
            follower("learned", "followed") as run,
        ):
            header = ["", "succeeded", "s each", "aborts", "least clearance, mm", "m reversed each"]
            print_table(header, rows(running, run, arguments.seed))
