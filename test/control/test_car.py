"""Learning and driving a car, in our simulator and in Gazebo."""

import math
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from plant.gazebo_robot import GazeboRobot
from support.contest import lap
from support.courses import arcs, three_point_turn, with_curvatures
from support.rigs import OwnSimulator, following_rig, learning_rig
from tmpi_control import load_policy
from tmpi_control.control.outcome import Outcome
from tmpi_control.errors import InputError, RunError
from tmpi_control.runs.given_path import GivenPath
from tmpi_control.runs.policy_file import save_policy
from tmpi_control.runs.prepare import prepare

CAR = {"vehicle": "car", "speed": 0.6, "max_turn_rate": 1.0}
RADIUS = 0.33 / math.tan(0.42) / 0.88


def car(**traits):
    return OwnSimulator(vehicle="car", **traits)


def watched(rig):
    """Note all commands in `rig.sent`."""
    rig.sent = []
    rig.act = lambda command: rig.sent.append(command) or command
    return rig


@cache
def learned(**traits):
    return watched(learning_rig(car(**traits), arena_radius=3, **CAR)).run(120)


def followed(points, robot=None, **given):
    rig = following_rig(robot or car(), points, learned().learner.policy(), **CAR | given)
    return watched(rig).run(120)


def never_turned_on_the_spot(rig):
    return not any(command.turn_rate for command in rig.sent if not command.speed)


def test_it_learns_the_steering_from_angles_without_a_wheelbase():
    rig = learned(cmd_type="ackermann", sim_steering_offset=0.03, sim_gain=1)
    turn = rig.learner.policy().model.turn
    found = (turn.gain, turn.bias, turn.top, turn.acceleration)
    assert found == pytest.approx((1 / 0.33, 0.03 / 0.33, math.tan(0.42), 3.2), rel=0.07)
    assert turn.dead_time == pytest.approx(0.1, abs=0.02)
    assert rig.loop.done
    assert rig.furthest() < 3
    assert never_turned_on_the_spot(rig)


@pytest.mark.parametrize(
    "traits",
    [{"sim_gain": -1}, {"sim_lag": 0.6}, {"sim_position_noise": 0.005, "sim_yaw_noise": 0.01}],
)
def test_an_odd_car_stays_in_its_arena(traits):
    rig = learned(**traits)
    assert rig.loop.done
    assert rig.furthest() < 3
    radius = RADIUS * 0.88 / abs(traits.get("sim_gain", 0.88))
    assert rig.learner.policy().model.turning_radius == pytest.approx(radius, rel=0.08)


@pytest.mark.parametrize("wheelbase", [0.5, 2.5])
def test_a_small_arena_is_refused_from_inside_with_a_radius_that_works(wheelbase):
    rig = learning_rig(car(sim_wheelbase=wheelbase), arena_radius=2.5, **CAR)
    with pytest.raises(RunError, match="does not fit in arena_radius") as refusal:
        rig.run(120)
    assert rig.furthest() + 0.6 * 0.3 < 2.5
    needed = float(re.search(r"needs ([\d.]+) m", str(refusal.value))[1])
    again = learning_rig(car(sim_wheelbase=wheelbase), arena_radius=needed, **CAR).run(400)
    assert again.loop.done
    assert 0.6 * needed < again.furthest() < needed


@pytest.mark.parametrize("columns", [2, 3])
def test_it_drives_a_cusp_in_reverse_with_or_without_headings(columns):
    rig = followed(three_point_turn(1.2)[:, :columns])
    assert rig.arrived
    assert min(command.speed for command in rig.sent) < -0.5
    assert max(abs(sample.cross_track) for sample in rig.samples) < 0.005
    assert never_turned_on_the_spot(rig)


@pytest.mark.parametrize(
    ("points", "place"),
    [
        (with_curvatures(np.r_[np.zeros(200), np.full(100, 2.0), np.zeros(100)]), (2.4, 0.25)),
        ([(0, 0), (2, 0), (2, 2)], (2, 0)),
    ],
)
def test_a_curve_that_is_too_tight_is_reported_before_it_starts(points, place):
    rig = followed(points)
    result = rig.loop.result
    assert result.outcome is Outcome.TOO_TIGHT
    assert math.dist(result[1:3], place) < 0.25
    assert not np.any(rig.sent)


def test_a_curve_just_wider_than_its_circle_is_driven():
    rig = followed(with_curvatures(np.r_[np.zeros(100), np.full(300, 0.93 / RADIUS)]))
    assert rig.arrived


def test_a_car_that_faces_away_does_not_move():
    rig = followed([(0, 0), (-2, 0)])
    assert rig.loop.result.outcome is Outcome.FACING_AWAY
    assert not np.any(rig.sent)


def test_a_miss_is_mended_by_backing_off():
    rig = followed([(0, 0.5), (1.2, 0.5)])
    assert (rig.arrived, rig.loop.goal.detours) == (True, 1)
    assert never_turned_on_the_spot(rig)


@pytest.mark.parametrize("limit", [1.5, 3.0])
def test_curves_are_taken_at_the_limit_of_lateral_acceleration(limit):
    rig = followed(arcs(2, 4, 40), speed=3, max_turn_rate=4, lateral_acceleration=limit)
    poses = np.array(rig.track)[::6]
    speeds, turns = np.hypot(*np.diff(poses[:, :2], axis=0).T), np.diff(np.unwrap(poses[:, 2]))
    assert rig.arrived
    assert np.abs(speeds * turns).max() / 0.3**2 == pytest.approx(limit, rel=0.15)


def test_a_car_run_as_a_differential_drive_stops_and_suggests_the_setting():
    rig = learning_rig(car()).run(60)
    assert "vehicle:=car" in rig.halts[0]
    assert rig.furthest() < 0.3
    following = following_rig(car(), [(0, 0), (-2, 0)], max_turn_rate=1).run(60)
    assert "vehicle:=car" in following.halts[0]


def test_a_stored_policy_brings_its_vehicle_and_checks_a_file():
    save_policy("car.npz", learned().learner, job="robot")
    assert load_policy("car.npz").model == learned().learner.policy().model
    Path("corner.csv").write_text("x,y\n0,0\n3,0\n3,3\n")
    with pytest.raises(InputError, match=r"at x 3\.00 y 0\.00, 3\.0 m from .* needs 0\.8\d m"):
        GivenPath.read(prepare("follow", {"policy": "car.npz", "path": "corner.csv"}))
    with pytest.raises(InputError, match="learned with vehicle car, not differential"):
        prepare("follow", {"policy": "car.npz", "vehicle": "differential"})


@pytest.mark.usefixtures("gazebo_robot")
def test_gazebos_car_is_learned_in_two_minutes_and_beats_pure_pursuit():
    def make():
        return GazeboRobot("ackermann_steering")

    limits = CAR | {"speed": 0.9}
    with make() as robot:
        rig = learning_rig(robot, arena_radius=6, **limits).run(120)
    assert rig.loop.done
    assert rig.furthest() < 6
    policy, course = rig.learner.policy(), arcs(4, 7.5, 25)
    assert policy.model.turning_radius == pytest.approx(2.0, abs=0.15)
    pursuit = lap(make, course, lookahead=2.0, controller="pure_pursuit", policy=policy, **limits)
    assert lap(make, course, policy=policy, **limits).error < pursuit.error / 4
    assert lap(make, three_point_turn(3), policy=policy, **limits).error < 0.01
