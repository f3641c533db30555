import math

import numpy as np
import pytest

from support.rigs import OwnSimulator, following_rig, learning_rig, pursuit_error, rms
from tmpi_control import load_policy, train
from tmpi_control.geometry import Pose, placed_in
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
    assert rig.loop.done
    track = np.array(rig.track)[:, :2]
    assert np.hypot(*np.diff(track, axis=0).T).sum() == pytest.approx(
        Path(points).length, rel=0.05 + 2 * tolerance
    )
    assert math.dist(track[-1], points[-1]) < tolerance
    assert max(abs(sample.cross_track) for sample in rig.samples) < tolerance


@pytest.mark.parametrize(
    "points", [[(0, 0.6), (3, 0.6)], [(0, 0.6), (0.1, 0.6)], [(-5, 0), (1, 0)]]
)
def test_joins_a_path_from_beside_it_or_from_its_middle(policy, points):
    rig = following_rig(OwnSimulator(), points, policy).run(30)
    assert rig.loop.done
    assert math.dist(rig.track[-1][:2], points[-1]) < 0.02


def test_a_closed_path_is_driven_whole_from_just_before_its_start(policy):
    rig = following_rig(OwnSimulator(sim_x=-0.2, sim_y=0.04), PATHS["closed circle"], policy).run(
        60
    )
    assert rig.loop.done
    assert max(pose.y for pose in rig.track) > 0.95


def test_a_jump_of_the_odometry_halts_the_robot(policy):
    rig = following_rig(OwnSimulator(), [(0, 0), (5, 0)], policy).run(3)
    rig.sense = lambda time, pose: (time + 1, placed_in(Pose(-0.5, 0, 0), pose))
    assert "the path may no longer be where it was" in rig.run(1).halts[0]


def test_pure_pursuit_gives_up_on_a_robot_that_turns_the_wrong_way():
    assert (
        "wrong way"
        in following_rig(OwnSimulator(sim_gain=-0.9), [(0, 0), (0, 1)]).run(20).loop.problem
    )


def test_a_tabular_policy_can_follow():
    rig = following_rig(
        OwnSimulator(sim_delay=0, sim_lag=0),
        [(0, 0), (2, 0.3)],
        train(task="tracking").policy,
        speed=0.14,
    )
    assert rig.run(60).loop.done
    assert rms([sample.cross_track for sample in rig.samples]) < 0.06


@pytest.mark.parametrize("delay", [0.1, 0.4])
def test_on_mujoco_it_has_a_third_of_the_error_of_the_best_pure_pursuit_without_chatter(delay):
    physics = pytest.importorskip("plant.mujoco_robot", reason="needs mujoco, from the extra 'dev'")
    learned = learning_rig(physics.MujocoRobot(delay)).run()
    assert [result.outcome for result in learned.results[3:]] == ["success"] * 5
    assert learned.furthest() < 1.5
    points = np.c_[T / 2, 0.25 * (1 - np.cos(1.5 * T))]
    ours = following_rig(physics.MujocoRobot(delay), points, learned.learner.policy()).run(60)
    best = min(
        pursuit_error(lambda: physics.MujocoRobot(delay), points, lookahead)
        for lookahead in (0.09, 0.12, 0.16, 0.2, 0.26)
    )
    assert ours.loop.done
    assert rms([sample.cross_track for sample in ours.samples]) < best / 3 < 0.01
    assert rms(np.diff([sample.turn_rate for sample in ours.samples])) < 0.05
