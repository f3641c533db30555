"""Random scenes that try to make a robot touch what its laser has seen."""

import argparse
from functools import partial

from joblib import Parallel, delayed

from benchmarks.common import FRESH_SEED, print_table
from benchmarks.robots import Entry
from plant.gazebo_robot import IS_INSTALLED
from plant.rolling_robot import Traits
from plant.world import Body
from support.rigs import learning_rig
from support.scenes import Outcome, Vehicle, run_scene

DELAY_S = 0.1
WAFFLE = Body(0.155, 0.07, 0.2)
SHIPPED = [
    (
        Entry("diff_drive, true", {"model": "diff_drive", "pose": "true"}, 0.5, 1.0),
        Body(0.93, 0.86, 1.16),
    ),
    (
        Entry(
            "ackermann_steering, true",
            {"model": "ackermann_steering", "pose": "true"},
            0.9,
            1.0,
            vehicle="car",
        ),
        Body(0.7, 0.86, 1.26),
    ),
]
HEADER = [
    "scenes of",
    "scenes",
    "held back",
    "contacts: seen, unseen",
    "least clearance, mm (seed)",
    "free paths: arrived, stood, failed",
    "stood in silence",
]


def with_a_random_vehicle(seed: int) -> Outcome:
    """Drive one scene."""
    return run_scene(seed)[1]


def in_gazebo(entry: Entry, body: Body, estimate: object, seed: int) -> Outcome:
    """Drive one scene with a new robot. Each of them brakes at 1 m/s² and 2 rad/s²."""
    traits = Traits(DELAY_S, 0, braking=1, turn_ramp=2, turning_radius=estimate.turning_radius)
    with entry.make(DELAY_S) as robot:
        return run_scene(seed, Vehicle(robot, body, traits, entry.speed, estimate))[1]


def outcomes_of(scene: object, seeds: range) -> list[Outcome]:
    """Drive the scenes on all cores."""
    return Parallel(n_jobs=-1, backend="multiprocessing")(map(delayed(scene), seeds))


def count_of(seeds: list[int]) -> str:
    """Return how many scenes failed, and which."""
    return f"{len(seeds)} (seeds {seeds})" if seeds else "0"


def row(name: str, outcomes: list[Outcome]) -> list[object]:
    """Return the figures of some scenes."""
    seen = [each for each in outcomes if each.was_seen_in_time]
    touched = [each.seed for each in seen if not each.clearance]
    unseen = sum(not each.clearance for each in outcomes) - len(touched)
    silent = [each.seed for each in outcomes if each.stood_in_silence]
    closest = min(seen, key=lambda each: each.clearance)
    free = [each for each in outcomes if each.is_free]
    arrived, stood = sum(each.arrived for each in free), sum(each.was_blocked for each in free)
    return [
        name,
        len(outcomes),
        sum(each.was_held for each in outcomes),
        f"{count_of(touched)}, {unseen}",
        f"{1000 * closest.clearance:.0f} ({closest.seed})",
        f"{arrived}, {stood}, {len(free) - arrived - stood}" if free else "",
        count_of(silent),
    ]


def rows(arguments: argparse.Namespace) -> object:
    """Yield a row for each driver of the random vehicles, and for each robot in Gazebo."""
    first = arguments.seed
    outcomes = outcomes_of(with_a_random_vehicle, range(first, first + arguments.scenes))
    for driver in dict.fromkeys(each.driver for each in outcomes):
        yield row(driver, [each for each in outcomes if each.driver == driver])
    waffle = Entry("waffle, wheels", {"model": arguments.waffle}, 0.46, 1.9), WAFFLE
    for entry, body in [waffle] * bool(arguments.waffle) + SHIPPED * IS_INSTALLED:
        with entry.make(DELAY_S) as robot:
            estimate = learning_rig(robot, **entry.learning).run().learner.policy().estimate
        seeds = range(first, first + arguments.gazebo_scenes)
        yield row(entry.name, outcomes_of(partial(in_gazebo, entry, body, estimate), seeds))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--waffle", metavar="SDF")
    parser.add_argument("--seed", type=int, default=30 * FRESH_SEED)
    parser.add_argument("--scenes", type=int, default=1200)
    parser.add_argument("--gazebo-scenes", type=int, default=24)
    print_table(HEADER, rows(parser.parse_args()))
