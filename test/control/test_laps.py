"""Closed routes, and what each lap teaches the next."""

import numpy as np
import pytest

from support.courses import circuit
from support.rigs import OwnSimulator, following_rig, lap_errors, learning_rig
from tmpi_control import load_policy
from tmpi_control.errors import InputError
from tmpi_control.geometry import Command
from tmpi_control.paths.lesson import Lesson

ANGLES = np.linspace(0, 2 * np.pi, 200)
CIRCLE = 0.5 * np.c_[np.sin(ANGLES), 1 - np.cos(ANGLES)]


def on_an_uneven_floor(policy, **given):
    """Return a rig whose robot is pulled aside by where it is."""
    rig = following_rig(OwnSimulator(noise=0), CIRCLE, policy, **given)
    rig.act = lambda c: Command(
        c.speed, c.turn_rate + 0.5 * c.speed * np.sin(9 * rig.robot.true_pose().x)
    )
    return rig.run(200)


def test_an_error_that_repeats_is_halved_and_stays_so_the_next_day(robot_policy):
    policy = load_policy(robot_policy)
    rig = on_an_uneven_floor(policy, laps=4)
    errors = lap_errors(rig)
    assert errors[0] > 0.0004
    assert errors[3] < errors[0] / 2
    stored = [Lesson.from_arrays(lesson.as_arrays()) for lesson in rig.lessons]
    assert lap_errors(on_an_uneven_floor(policy, lessons=stored.copy()))[0] < errors[0] / 2
    assert len(on_an_uneven_floor(policy, lessons=stored, speed=0.3).lessons) == 2


def test_where_it_cannot_keep_up_it_learns_to_slow_down():
    traits = {"sim_turn_acceleration": 1.5, "noise": 0}
    policy = learning_rig(OwnSimulator(**traits)).run().learner.policy()
    rig = following_rig(OwnSimulator(**traits), circuit(1), policy, laps=4, speed=0.5).run(200)
    errors = lap_errors(rig)
    assert errors[3] < errors[0] / 2
    assert rig.seconds < 1.2 * rig.loop.goal.route.length / 0.5


def test_noise_teaches_nothing():
    traits = {"sim_position_noise": 0.003, "sim_yaw_noise": 0.01}
    policy = learning_rig(OwnSimulator(**traits)).run().learner.policy()
    taught, untaught = (following_rig(OwnSimulator(**traits), CIRCLE, policy, laps=5) for _ in "ab")
    untaught.loop.goal.lesson = None
    assert max(np.divide(lap_errors(taught.run()), lap_errors(untaught.run()))) < 1.1


@pytest.mark.parametrize(
    "points",
    [CIRCLE, CIRCLE[:-8], np.r_[CIRCLE, CIRCLE[1:9]] + np.linspace((0, 0), (0, 0.06), 208)],
    ids=["closed", "short of its start", "past it and beside"],
)
def test_it_does_not_stop_between_laps(robot_policy, points):
    rig = following_rig(OwnSimulator(), points, load_policy(robot_policy), laps=3).run(100)
    assert rig.arrived
    assert rig.seconds == pytest.approx(3 * np.pi / 0.2, rel=0.06)
    assert min(sample.speed for sample in rig.samples[20:-40]) > 0.1


def test_a_square_has_its_corners_on_each_lap(robot_policy):
    square = [(0, 0), (0.5, 0), (0.5, 0.5), (0, 0.5), (0, 0)]
    rig = following_rig(OwnSimulator(), square, load_policy(robot_policy), laps=2).run(100)
    assert rig.arrived
    assert np.unwrap(np.array(rig.track)[:, 2])[-1] == pytest.approx(3.5 * np.pi, abs=0.1)
    assert max(abs(sample.cross_track) for sample in rig.samples) < 0.01


def test_an_open_path_has_no_laps():
    with pytest.raises(InputError, match=r"ends 2\.00 m from its start"):
        following_rig(OwnSimulator(), [(0, 0), (2, 0)], laps=2)
