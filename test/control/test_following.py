import math

import numpy as np
import pytest

from support.courses import track_error, with_curvatures
from support.rigs import OwnSimulator, following_rig, rms
from tmpi_control import load_policy, train
from tmpi_control.control.outcome import Outcome
from tmpi_control.geometry import STOP, Command, Pose, placed_in
from tmpi_control.paths.path import Path

T = np.linspace(0, 2 * np.pi, 200)
PATHS = {
    "closed circle": np.c_[0.5 * np.sin(T), 0.5 - 0.5 * np.cos(T)],
    "figure eight": np.c_[np.sin(T), np.sin(T) * np.cos(T)],
    "two laps": np.c_[0.3 * np.sin(2 * T), 0.3 - 0.3 * np.cos(2 * T)],
    "tighter than the turning circle": np.c_[0.1 * np.sin(T), 0.1 - 0.1 * np.cos(T)],
    "sparse square": [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)],
    "there and back": [(0, 0), (1, 0), (0, 0)],
    "starts behind": [(0, 0), (-1, 0)],
    "gentle kinks": [(0, 0), (1, 0), (2, 0.7), (3, 0.7)],
    "stubs at both ends": [(0, 0), (-0.01, 0), (2, 0), (1.99, 0.001)],
    "narrow lanes": [(0, 0), (1, 0), (1, 0.1), (0, 0.1), (0, 0.2), (1, 0.2)],
}


@pytest.fixture
def policy(robot_policy):
    return load_policy(robot_policy)


@pytest.mark.parametrize("name", PATHS)
@pytest.mark.parametrize(("controller", "tolerance"), [("policy", 0.015), ("pure_pursuit", 0.06)])
def test_drives_the_whole_path_and_stops_at_its_end(policy, name, controller, tolerance):
    points = PATHS[name]
    rig = following_rig(
        OwnSimulator(), points, policy if controller == "policy" else None, lookahead=0.15
    ).run(120)
    assert rig.arrived
    track = np.array(rig.track)[:, :2]
    assert np.hypot(*np.diff(track, axis=0).T).sum() == pytest.approx(
        Path.through(points).length, rel=0.05 + 2 * tolerance
    )
    assert math.dist(track[-1], points[-1]) < tolerance
    assert max(abs(sample.cross_track) for sample in rig.samples) < tolerance


@pytest.mark.parametrize(
    "points", [[(0, 0.6), (3, 0.6)], [(0, 0.6), (0.1, 0.6)], [(-5, 0), (1, 0)]]
)
def test_joins_a_path_from_beside_it_or_from_its_middle(policy, points):
    rig = following_rig(OwnSimulator(), points, policy).run(30)
    assert rig.arrived
    assert math.dist(rig.track[-1][:2], points[-1]) < 0.01


def test_a_closed_path_is_driven_whole_from_just_before_its_start(policy):
    rig = following_rig(OwnSimulator(sim_x=-0.2, sim_y=0.04), PATHS["closed circle"], policy).run(
        60
    )
    assert rig.arrived
    assert max(pose.y for pose in rig.track) > 0.95


def test_a_stall_leaves_no_trace_in_a_tight_curve(policy):
    points = with_curvatures(np.repeat([0.0, 10.0, 0.0], [60, 31, 20]))
    rig = following_rig(OwnSimulator(), points, policy, speed=0.12, max_turn_rate=1).run(1)
    rig.act = lambda command: STOP
    rig.run(1).act = lambda command: command
    assert rig.run(30).arrived
    assert max(abs(sample.cross_track) for sample in rig.samples) < 0.003


def test_a_robot_that_rolls_on_has_not_arrived(policy):
    rig = following_rig(OwnSimulator(), [(0, 0), (0.3, 0)], policy)
    rig.act = lambda command: Command(max(command.speed, 0.03), command.turn_rate)
    assert rig.run(30).loop.result.outcome is Outcome.RESTLESS


@pytest.mark.parametrize(
    "traits", [{"sim_delay": 0.4, "sim_lag": 0.2}, {"sim_position_noise": 0.005}]
)
def test_without_a_model_it_does_not_fuss_at_the_end(traits):
    rig = following_rig(OwnSimulator(**traits), [(0, 0), (2, 0)]).run(14)
    assert rig.arrived
    assert max(abs(pose.yaw) for pose in rig.track) < 0.1


def test_the_log_has_the_real_offset_on_the_way_to_an_end_that_was_missed(policy):
    rig = following_rig(OwnSimulator(), [(0, 0.5), (0.1, 0.5)], policy).run(30)
    assert (rig.arrived, rig.loop.goal.detours > 0) == (True, True)
    assert [s.cross_track for s in rig.samples] == pytest.approx([s.y - 0.5 for s in rig.samples])
    assert abs(rig.track[-1].yaw) < 0.05


def test_a_path_that_is_all_jitter_is_still_a_path():
    jitter = [(1e-2, 1e-2), (0, 1e-2), (1e-2, 1e-2), (1e-2, 0), (1e-2, 1e-2)]
    assert following_rig(OwnSimulator(), jitter).run(20).arrived


def test_the_jitter_of_a_recordings_pauses_is_not_traced(policy):
    random, line = np.random.default_rng(0), np.linspace((0, 0), (1, 0.5), 100)
    pauses = [random.normal(line[k], 0.002, (200, 2)) for k in (0, 50, 99)]
    points = np.vstack([pauses[0], line[:50], pauses[1], line[50:], pauses[2]])
    rig = following_rig(OwnSimulator(), points, policy).run(12)
    assert rig.arrived
    assert track_error(rig.track, line) < 0.005


def test_a_jump_of_the_odometry_halts_the_robot(policy):
    rig = following_rig(OwnSimulator(), [(0, 0), (5, 0)], policy).run(3)
    rig.sense = lambda time, pose: (time + 1, placed_in(Pose(-0.5, 0, 0), pose))
    assert "the path may no longer be where it was" in rig.run(1).halts[0]


def test_pure_pursuit_gives_up_on_a_robot_that_turns_the_wrong_way():
    rig = following_rig(OwnSimulator(sim_gain=-0.9), [(0, 0), (0, 1)]).run(20)
    assert rig.loop.result.outcome is Outcome.CANNOT_TURN


def test_a_goal_that_fails_says_why_and_the_follower_takes_the_next(policy):
    rig = following_rig(OwnSimulator(), [(5, 0), (6, 0)], policy, max_offset=0.2).run(1)
    assert rig.loop.result == (Outcome.TOO_FAR, 0, 0, 5, None)
    rig.send([(0, 0), (9, 0)])
    rig.sense = lambda time, pose: (time + 1, pose._replace(y=pose.y + min(time - 1.05, 1) / 2))
    assert rig.run(9).loop.result.outcome is Outcome.OFF_PATH
    rig.loop.follow(None)
    x, y, _ = rig.run(3).track[-1]
    rig.send([(x, y + 0.5), (x + 0.5, y + 0.5)])
    assert rig.run(20).arrived


def test_a_robot_that_cannot_move_at_the_ceiling_makes_no_progress(policy):
    robot = OwnSimulator(sim_deadband=0.05)
    rig = following_rig(robot, [(0, 0), (1, 0)], policy, speed=0.03).run(30)
    assert rig.loop.result == (Outcome.NO_PROGRESS, 0, 0, 1, None)


def test_the_log_ends_with_the_robot_at_rest_on_the_mark(policy):
    rig = following_rig(OwnSimulator(), [(0, 0), (0.5, 0)], policy).run(20)
    assert len(rig.samples) == len(rig.track)
    assert rig.loop.result.distance == pytest.approx(abs(rig.samples[-1].x - 0.5), abs=1e-4)
    assert math.dist(rig.track[-1][:2], rig.track[-3][:2]) < 0.001


@pytest.mark.parametrize("period", [0.1, 1 / 30])
def test_slow_or_uneven_odometry_serves_too(policy, period):
    rig = following_rig(OwnSimulator(period=period), PATHS["closed circle"], policy).run(60)
    assert rig.arrived
    assert track_error(rig.track, PATHS["closed circle"]) < 0.001


def test_a_tabular_policy_can_follow():
    rig = following_rig(
        OwnSimulator(sim_delay=0, sim_lag=0),
        [(0, 0), (2, 0.3)],
        train(task="tracking").policy,
        speed=0.14,
    )
    assert rig.run(60).arrived
    assert rms([sample.cross_track for sample in rig.samples]) < 0.06
