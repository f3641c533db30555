"""Random robots, lasers and obstacles, and what comes of driving among them."""

import math
from typing import NamedTuple

import numpy as np

from plant.laser import Laser
from plant.rolling_robot import RollingRobot, Traits
from plant.world import Body, World, box
from support.courses import with_curvatures
from support.guarded import PERIOD, Guarded, learned_before_a_load
from support.rigs import from_here
from tmpi_control.geometry import STOP, Pose, poses_placed_in, relative_to

DRIVERS = ("reckless", "reckless", "pure_pursuit", "policy")
ROOMY = 0.15
"""A path counts as free if the body, driven exactly along it, keeps this far from everything."""
SAME_SPOT = 0.05


def log_uniform(random, low, high):
    return math.exp(random.uniform(math.log(low), math.log(high)))


def sometimes(random, chance, value, otherwise=0.0):
    return value if random.random() < chance else otherwise


def random_robot(random):
    """Return a body and its traits. One in four is a car, and one in four has the worst brakes."""
    half_width, is_car = random.uniform(0.1, 0.35), random.random() < 0.25
    lengths = random.uniform(0.1, 0.9, 2)
    body = Body(half_width, *lengths) if is_car or random.random() < 0.6 else Body(half_width)
    turn_gain = log_uniform(random, 0.8, 4) if is_car else random.uniform(0.6, 1.3)
    return body, Traits(
        delay=round(log_uniform(random, 0.03, 0.6), 2),
        lag=random.uniform(0, 0.25),
        acceleration=log_uniform(random, 0.3, 3),
        braking=sometimes(random, 0.25, 0.25, log_uniform(random, 0.25, 3)),
        turn_ramp=log_uniform(random, 1, 8),
        half_track=0.0 if is_car else sometimes(random, 0.4, 0.9 * half_width),
        speed_gain=random.uniform(0.85, 1.15),
        turn_gain=turn_gain * sometimes(random, 0.1, -1, 1),
        bias=sometimes(random, 0.3, random.uniform(-0.1, 0.1)),
        overhang=0.0 if is_car else sometimes(random, 0.2, random.uniform(-0.1, 0.1)),
        turning_radius=is_car * half_width * random.uniform(3, 5),
        odometry_scales=(random.uniform(0.99, 1.01), random.uniform(0.97, 1.03)),
        noise=sometimes(random, 0.3, (0.002, 0.004), (0.0, 0.0)),
    )


def random_laser(random, body):
    rate, field = random.choice([5, 5, 10, 20]), math.radians(random.choice([180, 270, 360, 360]))
    front = body.front or body.half_width
    place = random.uniform(0, 0.95) * front
    tower = place - 0.6 * body.half_width + 0.3j * body.half_width
    blind = random.uniform(0.05, 0.16)
    return Laser(
        mounting=(place, 0.0, random.uniform(-math.pi, math.pi) * (field > 6)),
        rays=int(random.choice([1, 1, 2]) * math.degrees(field)),
        field=field,
        rate=rate,
        sweep_time=sometimes(random, 0.6, field / math.tau / rate),
        latency=random.uniform(0, 0.2),
        noise=random.uniform(0, 0.01),
        range_min=sometimes(random, 0.5, blind, 0.05),
        blind=blind,
        range_max=random.choice([3.5, 12.0, 12.0]),
        no_return=random.choice([math.inf, math.inf, math.nan, 0.0]),
        ray_dropouts=sometimes(random, 0.5, random.uniform(0, 0.2)),
        post_dropouts=sometimes(random, 0.5, random.uniform(0, 0.4)),
        sees_past_dropouts=random.random() < 0.5,
        towers=sometimes(random, 0.3, [(tower, 0.006)], []) * int(body.distance_to(tower) == 0),
    )


def random_path(random, turning_radius, may_reverse):
    """Return poses along a few metres of curves, with perhaps a corner, or in reverse."""
    radii = random.uniform(1, 4, 4) * max(1.3 * turning_radius, 0.5) * random.choice([-1, 1], 4)
    points = with_curvatures(np.repeat((random.random(4) < 0.7) / radii, 80)) @ (1, 1j)
    if not turning_radius and random.random() < 0.4:
        corner = np.exp(1j * random.choice([-1, 1]) * random.uniform(1.2, 2.5))
        points[160:] = points[160] + (points[160:] - points[160]) * corner
    yaws = np.unwrap(np.angle(np.gradient(points)))
    points *= -1 if may_reverse and random.random() < 0.25 else 1
    return np.c_[points.real, points.imag, yaws]


def swept_along(path):
    """Return a path's poses, with those of its turns on the spot."""
    steps = np.arange(0, len(path) - 1, 0.05)
    keep = np.interp(steps, np.arange(len(path) - 1), abs(np.diff(path[:, 2]))) > 0.05
    steps = steps[keep | (np.arange(len(steps)) % 20 == 0)]
    return np.column_stack([np.interp(steps, np.arange(len(path)), part) for part in path.T])


def random_world(random, body, poses, gap):
    """Return a room with posts and boxes about some poses, none nearer to those than `gap`."""
    world = World(walls=box(complex(*poses[0, :2]), 12, 12, random.uniform(0, 2)))
    for _ in range(60):
        x, y, yaw = poses[random.integers(len(poses))]
        reach = body.radius + random.uniform(0, 0.5)
        place = complex(x, y) + reach * np.exp(1j * random.uniform(0, math.tau))
        if random.random() < 0.6:
            new = World(posts=[(place, log_uniform(random, 0.012, 0.15))])
        else:
            new = World(
                walls=box(place, random.uniform(0.1, 1.5), 0.1, yaw + random.normal(0, 0.5))
            )
        clearances = new.nearest(body, poses)[0]
        if clearances[0] > max(gap, 0.1) and clearances.min() >= gap:
            world.posts += new.posts
            world.walls += new.walls
        if len(world.posts) + len(world.walls) / 4 > 8:
            break
    return world


def reckless(random, world, ceiling):
    """Return a controller that charges at obstacles, spins, reverses and swerves, by turns."""
    targets = [post[0] for post in world.posts] + [wall[0] for wall in world.walls]
    ends = np.cumsum(random.uniform(0.5, 4, 40))
    kinds, aims = random.integers(0, 8, 40), random.choice(targets, 40)
    shares = random.choice([-1, 1], (40, 2)) * np.minimum(random.uniform(0.2, 2, (40, 2)), 1)

    def command(time, pose):
        turn = np.searchsorted(ends, time % ends[-1])
        speed, turn_rate = shares[turn] * ceiling
        ahead, left, _ = relative_to(pose, Pose(aims[turn].real, aims[turn].imag, 0))
        charge = ceiling[0], 2 * math.atan2(left, ahead)
        swerve = abs(speed), turn_rate * math.copysign(1, math.sin(3 * time))
        moves = [charge, charge, charge, (0, turn_rate), (speed, turn_rate), (speed, 0), swerve]
        return [*moves, STOP][kinds[turn]]

    return command


class Outcome(NamedTuple):
    seed: int
    driver: str
    clearance: float
    was_seen_in_time: bool
    """Of what came nearest: whether it had returned while the robot could still have stopped."""
    was_held: bool
    is_free: bool
    arrived: bool
    was_blocked: bool
    stood_in_silence: bool
    """Whether a follower stood for 3 s short of its goal, with no reason given."""


class Vehicle(NamedTuple):
    """A robot that stands ready. Of its `traits`, only those of stopping and steering count."""

    robot: object
    body: Body
    traits: Traits
    speed: float
    estimate: object


def random_vehicle(random, seed):
    (body, traits), speed = random_robot(random), log_uniform(random, 0.2, 2)
    estimate = learned_before_a_load(traits, speed)
    return Vehicle(RollingRobot(traits, seed=seed), body, traits, speed, estimate)


def run_scene(seed, vehicle=None):
    """Drive one scene, by default with a random vehicle. Return the rig and the outcome."""
    random, driver = np.random.default_rng(seed), DRIVERS[seed % len(DRIVERS)]
    robot, body, traits, speed, estimate = vehicle or random_vehicle(random, seed)
    radius = traits.turning_radius
    laser = random_laser(random, body)
    path = random_path(random, radius, laser.field > 6)
    is_free = driver != "reckless" and random.random() < 0.5
    on_floor = poses_placed_in(np.array([robot.true_pose()]), swept_along(path))
    world = random_world(random, body, on_floor, ROOMY * is_free)
    ceiling = speed, random.uniform(0.6, 2)
    kind = "car" if radius else "differential"
    rig = Guarded(
        robot, body, laser, world, seed, speed=speed, max_turn_rate=ceiling[1], vehicle=kind
    )
    if driver == "reckless":
        rig.drive(reckless(random, world, ceiling), 15)
    else:
        rig.follow(from_here(robot, path), estimate if driver == "policy" else None, seconds=90)
    stands = bool(rig.follower) and not rig.follower.done and rig.is_held(3)
    gave_a_reason = any(rig.reasons[-20:])
    rig.drive(STOP, 10, until=lambda: rig.is_held(0.3) and rig.commands[-20:] == [STOP] * 20)

    clearance, time, point = rig.closest()
    steps = np.hypot(*np.diff(rig.track, axis=0)[:, :2].T)
    moment = min(round((time - rig.times[0]) / PERIOD), len(steps))
    speed, turn_rate = (
        abs(each[max(moment - 100, 0) : moment + 1]).max() / PERIOD
        for each in (steps, np.diff(rig.track, axis=0)[:, 2])
    )
    braking = (speed + turn_rate * traits.half_track) / traits.braking
    spinning = 0 if traits.half_track or radius else turn_rate / traits.turn_ramp
    stopping = traits.delay + 2 * traits.lag + max(braking, spinning) + PERIOD
    return rig, Outcome(
        seed,
        driver,
        clearance,
        rig.first_seen(point, SAME_SPOT) < max(time - stopping, rig.returns[0][0] + PERIOD),
        "an obstacle is in the way" in rig.reasons,
        is_free,
        bool(rig.follower) and rig.arrived,
        stands and gave_a_reason,
        stands and not gave_a_reason,
    )
