"""On Gazebo's robots, learned by their wheels or their true pose: the map, and lap after lap."""

from functools import partial
from math import inf

from joblib import Parallel, delayed

from benchmarks.common import FRESH_SEED, print_table
from benchmarks.robots import Entry, gazebo_robots, mujoco_robots
from plant.localiser import Localiser
from support.contest import best_lookahead
from support.courses import arcs, circuit, track_error, waves
from support.rigs import (
    following_learner,
    following_rig,
    from_here,
    in_the_map,
    lap_errors,
    learning_rig,
)
from tmpi_control.control.placement import Placement
from tmpi_control.geometry import placed_in
from tmpi_control.vehicle.limits import Grip

DELAY = 0.1
NOISE = (0.02, 0.01)
LAPS = 4


class AsLocalised(Placement):
    """Takes each correction at once, as Nav2's controllers do."""

    def update(self, time, odometry):
        """Take the next pose."""
        self.reckoned, self.pose = odometry, placed_in(self.origin, odometry)

    def grip(self, speed):
        """Limit nothing."""
        return Grip()


def learned(entry: Entry, seed: int):
    """Return the rig of a default `robot` run."""
    with entry.make(DELAY) as robot:
        return learning_rig(robot, seed=seed).run()


def floor_error(entry, course, noise, seed, placement=Placement, **following) -> float:
    """Return the error on the floor, up to the first stop at the end."""
    with entry.make(DELAY) as robot:
        rig = following_rig(robot, course, frame="map", **entry.limits, **following)
        rig.loop.placement, goal = placement(), rig.loop.goal
        in_the_map(rig, Localiser(noise, seed)).run(120, lambda: goal.remaining < 0.01)
    return track_error(rig.floor_track, course) if goal.remaining < 0.01 else inf


def in_a_map(entry: Entry, seed: int) -> list[str]:
    """Return the errors on both kinds of path."""
    taught, columns = learned(entry, seed), []
    policy = taught.learner.policy()
    for course in (arcs(seed, entry.size), waves(seed, entry.size)):
        drive = partial(floor_error, entry, course, seed=seed)
        with entry.make(DELAY) as robot:
            alone = following_rig(robot, course, policy, **entry.limits).run(120)
        errors = [track_error(alone.floor_track, course)]
        errors += [drive(noise, learner=following_learner(taught)) for noise in ((0, 0), NOISE)]
        for placement in (AsLocalised, Placement):
            pursue = partial(
                drive, NOISE, placement=placement, policy=policy, controller="pure_pursuit"
            )
            errors.append(
                best_lookahead(
                    lambda size, f=pursue: f(lookahead=size), 0.8 * entry.speed, (1.16,)
                )[1]
            )
        columns.append(errors)
    cells = (
        " / ".join(f"{1000 * error:.1f}" for error in pair) for pair in zip(*columns, strict=True)
    )
    return [entry.name.removesuffix(", wheels"), *cells]


def lap_after_lap(entry: Entry, seed: int) -> list[str]:
    """Return each lap's error, and what learning the route costs in time."""
    taught, rigs = learned(entry, seed), []
    for learns_the_route in (True, False):
        with entry.make(DELAY) as robot:
            course = from_here(robot, circuit(seed, entry.size))
            rig = following_rig(
                robot, course, learner=following_learner(taught), laps=LAPS, **entry.limits
            )
            rig.loop.goal.lesson = rig.loop.goal.lesson if learns_the_route else None
            rigs.append(rig.run())
    errors = (", ".join(f"{1000 * error:.2f}" for error in lap_errors(rig)) for rig in rigs)
    return [entry.name, *errors, f"{rigs[0].seconds / rigs[1].seconds - 1:+.1%}"]


if __name__ == "__main__":
    entries = gazebo_robots(__doc__)
    skid = entries[-1]
    by_wheels = [entry for entry in entries[:-3] if entry.physics["pose"] == "wheels"]
    by_wheels.append(
        skid._replace(name="diff_drive_skid", physics=skid.physics | {"pose": "wheels"})
    )
    header = [
        "robot",
        "odometry alone",
        "exact",
        "noisy",
        "pure pursuit",
        "the same, on our filter",
    ]
    for work, robots, names in (
        (in_a_map, by_wheels, header),
        (
            lap_after_lap,
            entries + mujoco_robots(FRESH_SEED)[2:],
            ["robot", "laps", "without the lesson", "time"],
        ),
    ):
        jobs = (delayed(work)(entry, FRESH_SEED + number) for number, entry in enumerate(robots))
        print_table(names, Parallel(3)(jobs))
        print()
