"""Paths as they come: rough, sent again, with headings, and left by hand."""

import math
from functools import cache
from pathlib import Path as File

import numpy as np
import pytest

from support.courses import arcs, track_error, with_curvatures
from support.rigs import OwnSimulator, following_rig
from tmpi_control import load_policy
from tmpi_control.control.outcome import Outcome
from tmpi_control.geometry import STOP, Command, wrap
from tmpi_control.paths.files import read_path
from tmpi_control.paths.path import Path

CASES = File(__file__).parents[1] / "paths/cases"
DOCK = [(0, 0, 0), (1, 0, 0), (1, 0, math.pi / 2), (1, -0.5, math.pi / 2)]


@cache
def case(name):
    return read_path(CASES / f"{name}.csv").points


@pytest.fixture
def follow(robot_policy):
    policy = load_policy(robot_policy)
    return lambda points, robot=None, **given: following_rig(
        OwnSimulator(**robot or {}), points, policy, **given
    )


def way(rig):
    return np.hypot(*np.diff(np.array(rig.track)[:, :2], axis=0).T).sum()


def speeds_under_way(rig):
    return [s.speed for s in rig.samples if s.remaining > 0.3 and math.hypot(s.x, s.y) > 0.3]


def on_a_grid(points, cell=0.05):
    path = Path.through(points)
    return (
        np.round(path.at(np.linspace(0, path.length, round(path.length / cell) + 1)) / cell) * cell
    )


def noisy(points, sigma):
    return points + np.random.default_rng(0).normal(0, sigma, np.shape(points))


SINE = np.linspace(0, 3, 300)
ROUGH = {
    "8-connected": (case("grid_8_connected"), [(0, 0), (2.5, 1)]),
    "4-connected": (case("grid_4_connected"), [(0, 0), (1, 1)]),
    "out of order": (case("one_point_out_of_order"), [(0, 0), (1.5, 0)]),
    "pauses": (case("taught_with_pauses"), np.c_[SINE, 0.4 * np.sin(SINE * 2 * np.pi / 3)]),
    "curves on a grid": (on_a_grid(arcs(5)), arcs(5)),
    "shallow steps": (on_a_grid([(0, 0), (4, 0.2)]), [(0, 0), (4, 0.2)]),
    "5 mm of noise": (noisy(arcs(5), 0.005), arcs(5)),
    "15 mm of noise": (noisy(arcs(5)[::3], 0.015), arcs(5)),
}


@pytest.mark.parametrize("name", ROUGH)
def test_a_rough_path_is_driven_as_the_clean_one(follow, name):
    rough, clean = (follow(points).run(90) for points in ROUGH[name])
    assert rough.arrived
    assert rough.seconds < 1.15 * clean.seconds
    assert min(speeds_under_way(rough)) > 0.1
    assert track_error(rough.track, ROUGH[name][1]) < 0.02


def test_a_planners_hooks_at_both_ends_cause_no_stop(follow):
    line = np.linspace((0, 0), (2, 0), 81)
    rig = follow([(0.04, 0.05), *line, (2.01, 0.04)]).run(30)
    assert (rig.arrived, rig.loop.goal.detours) == (True, 0)
    assert rig.seconds < 1.05 * follow(line).run(30).seconds


def test_the_corners_of_a_rough_path_are_still_driven(follow):
    corners = [(0, 0), (1.5, 0.3), (1.2, 1.5), (0, 1.2), (0.8, 1.4)]
    rig = follow(on_a_grid(corners)).run(90)
    assert rig.arrived
    assert max(min(math.dist(c, pose[:2]) for pose in rig.track) for c in corners) < 0.06


def test_a_path_that_is_planned_afresh_each_second_is_driven_calmly(follow):
    rig, straight = follow(case("grid_8_connected")), follow([(0, 0), (2.5, 1)]).run(30)
    while not rig.run(1).loop.done and rig.seconds < 30:
        rig.send(on_a_grid([rig.track[-1][:2], (2.5, 1)]))
    assert rig.arrived
    assert rig.seconds < 1.05 * straight.seconds
    assert min(speeds_under_way(rig)) > 0.16
    assert max(abs(s.turn_rate) for s in rig.samples[60:] if s.remaining > 0.4) < 0.3


@pytest.mark.parametrize("name", ["resent_loop", "resent_out_and_back"])
def test_a_path_that_is_sent_again_each_second_is_driven_once(follow, name):
    rig, once = follow(case(name)), follow(case(name)).run(60)
    while not rig.run(1).loop.done and rig.seconds < 60:
        rig.send(case(name) + 0.001 * (round(rig.seconds) % 2))
    assert rig.arrived
    assert rig.seconds == pytest.approx(once.seconds, abs=0.5)
    assert max(abs(s.cross_track) for s in rig.samples) < 0.01


def test_a_loop_that_is_cancelled_and_sent_again_is_carried_on(follow):
    rig = follow(case("resent_loop")).run(15)
    rig.loop.follow(None)
    rig.run(3).send(case("resent_loop"))
    assert rig.run(60).arrived
    assert way(rig) == pytest.approx(Path.through(case("resent_loop")).length, abs=0.05)


@pytest.mark.parametrize("seed", range(8))
def test_out_and_back_is_driven_whole_from_any_start_nearby(follow, seed):
    x, y = np.random.default_rng(seed).uniform(-0.02, 0.02, 2).tolist()
    rig = follow(case("out_and_back"), {"sim_x": x, "sim_y": y}).run(60)
    assert (rig.arrived, way(rig)) == (True, pytest.approx(3.31, abs=0.05))


def test_standing_at_the_far_end_is_no_success(follow):
    assert follow(case("robot_at_far_end")).run(5).loop.result.outcome is Outcome.WRONG_END


def test_replanning_does_not_hide_that_it_makes_no_progress(follow):
    rig = follow([(0, 0), (1, 0)], {"sim_deadband": 0.05}, speed=0.01)
    while not rig.run(1).loop.done and rig.seconds < 30:
        rig.send([(0, 0.001 * rig.seconds), (1, 0)])
    assert (rig.loop.result.outcome, rig.seconds < 12) == (Outcome.NO_PROGRESS, True)


@pytest.mark.parametrize(
    ("by_hand", "shortest", "longest"),
    [(Command(0.2, 0.05), 1.4, 2.2), (Command(-0.1, 0.2), 2.8, 4.0)],
    ids=["ahead", "back"],
)
def test_it_rejoins_where_it_was_driven_by_hand(follow, by_hand, shortest, longest):
    rig = follow([(0, 0), (4, 0)]).run(5)
    rig.driver.hold("stopped")
    rig.act = lambda _: by_hand
    rig.run(6).act = lambda command: command
    rig.driver.hold("")
    rig.track.clear()
    assert rig.run(60).arrived
    assert shortest < way(rig) < longest


def three_point_turn():
    forwards = with_curvatures(np.full(79, 2.0))
    yaws = np.linspace(0, 1.58, 80)
    backwards = forwards[-1] + forwards[1:, ::-1] * (1, -1)
    return np.r_[np.c_[forwards, yaws], np.c_[backwards, 1.58 + yaws[1:]]]


WITH_HEADINGS = {
    "final turn": ([(0, 0, 0), (1, 0.2, -2.5)], False),
    "a small final turn": ([(0, 0, 0), (1, 0, 0.08)], False),
    "one pose, here": ([(0, 0, 2.0)], False),
    "one pose, behind": ([(-0.3, 0.4, 1.0)], False),
    "straight back": ([(0, 0, 0), (-1, 0, 0)], True),
    "into a dock": (DOCK, True),
    "a cusp": (three_point_turn(), True),
}


@pytest.mark.parametrize("name", WITH_HEADINGS)
@pytest.mark.parametrize(
    "robot", [{}, {"sim_position_noise": 0.002, "sim_yaw_noise": 0.005}], ids=len
)
def test_it_ends_on_the_last_pose_and_reverses_where_the_headings_say(follow, name, robot):
    poses, reverses = WITH_HEADINGS[name]
    rig = follow(poses, robot).run(60)
    assert rig.arrived
    assert math.dist(rig.track[-1][:2], poses[-1][:2]) < 0.01
    assert abs(wrap(rig.track[-1].yaw - poses[-1][2])) < 0.03
    assert (min(s.speed for s in rig.samples) < 0) == reverses
    assert robot or len(poses) == 1 or track_error(rig.track, np.array(poses)[:, :2]) < 0.005


@pytest.mark.parametrize("side", [1, -1], ids=["forwards", "into a dock"])
def test_a_miss_to_the_side_is_mended_without_going_past_the_end(follow, side):
    rig = follow([(0, 0.03, 0), (0.06 * side, 0.03, 0)]).run(30)
    assert (rig.arrived, rig.loop.goal.detours > 0) == (True, True)
    assert max(side * pose.x for pose in rig.track) < 0.07


def test_the_tolerances_are_settings(follow):
    rig = follow([(0.08, 0, 0.3)], goal_tolerance=0.1, yaw_tolerance=0.4).run(5)
    assert (rig.arrived, way(rig), rig.track[-1].yaw) == (True, 0, 0)


def test_a_heading_that_is_not_reached_is_no_success(follow):
    rig = follow([(0, 0, 0.2)])
    rig.act = lambda _: STOP
    assert (rig.run(90).arrived, bool(rig.halts or rig.loop.done)) == (False, True)


def test_new_goals_at_the_same_place_each_get_their_own_tries(follow):
    rig = follow([(0, 0), (0.2, 0)]).run(10)
    for k in range(10):
        rig.send([(0.2 + 0.04 * (k % 2), 0, 2.0 + 0.1 * k)])
        rig.run(0.3).loop.follow(None)
    rig.run(2).send([(0.2, 0, -1.0)])
    assert rig.run(30).arrived
    assert rig.track[-1] == pytest.approx((0.2, 0, -1), abs=0.03)


def test_a_real_detour_is_taken_even_near_the_end(follow):
    rig = follow([(0, 0), (1, 0)])
    rig.run(until=lambda: rig.track and rig.track[-1].x > 0.55).send(
        [(0.55, 0), (0.8, 0.3), (1, 0)]
    )
    assert (rig.run(30).arrived, max(pose.y for pose in rig.track) > 0.25) == (True, True)


def test_a_refused_resend_loses_no_progress(follow):
    rig = follow([(0, 0), (3, 0), (0, 0)], max_offset=0.2).run(25)
    rig.loop.follow(None)
    sense, along = rig.run(2).sense, 6 - rig.samples[-1].remaining
    rig.driver.is_idle, rig.sense = True, lambda time, pose: (time + 1, pose._replace(y=0.5))
    rig.run(1).send([(0, 0), (3, 0), (0, 0)])
    rig.driver.is_idle = False
    assert rig.run(2).loop.result.outcome is Outcome.TOO_FAR
    rig.send([(0, 0), (3, 0), (0, 0)])
    rig.driver.is_idle, rig.sense = True, sense
    rig.run(1).driver.is_idle = False
    assert rig.run(1).loop.goal.along > along > 4
