from operator import attrgetter

import numpy as np
import pytest

from support.rigs import OwnSimulator, learning_rig, random_drive
from tmpi_control.geometry import Command
from tmpi_control.settings import resolve
from tmpi_control.sim.robot import SimulatedRobot
from tmpi_control.vehicle.drives import Drive
from tmpi_control.vehicle.fit import CannotTellError, fit_model
from tmpi_control.vehicle.terms import ALWAYS_TAKEN


@pytest.mark.parametrize(
    "trouble",
    [
        {},
        {"sim_yaw_noise": 0.01, "sim_position_noise": 0.003},
        {"obeys": lambda k, command: Command(0.12, 2.0) if 100 < k < 125 else command},
    ],
    ids=["clean", "pose noise", "overridden a while"],
)
def test_the_fit_recovers_the_robot(trouble):
    drive = random_drive(sim_delay=0.23, sim_lag=0.15, sim_gain=-0.8, sim_bias=0.06, **trouble)
    model = fit_model([drive]).model
    turn = model.turn
    assert (turn.dead_time, turn.lag, turn.gain) == pytest.approx((0.23, 0.15, -0.8), abs=0.03)
    assert turn.bias * 0.12 == pytest.approx(0.06, abs=0.015)
    assert model.noise.yaw == pytest.approx(trouble.get("sim_yaw_noise", 0), abs=0.002)


@pytest.mark.parametrize(
    ("traits", "terms"),
    [
        ({}, {}),
        ({"sim_yaw_noise": 0.01, "sim_position_noise": 0.003}, {}),
        ({"sim_lag": 0.2, "sim_drive_delay": 0.3}, {"turn.lag": 0.2, "drive.dead_time": 0.3}),
        ({"sim_turn_acceleration": 2, "sim_yaw_noise": 0.01}, {"turn.acceleration": 2}),
        ({"sim_braking": 0.5}, {"drive.braking": 0.5}),
        (
            {"sim_acceleration": 0.8, "sim_braking": 0.3},
            {"drive.acceleration": 0.8, "drive.braking": 0.3},
        ),
        ({"sim_top_speed": 0.1, "sim_top_turn_rate": 0.7}, {"drive.top": 0.1, "turn.top": 0.7}),
        ({"sim_top_wheel_speed": 0.15}, {"wheels.top": 0.15, "wheels.half_track": 0.08}),
        (
            {"sim_deadband": 0.045, "sim_turn_deadband": 0.2},
            {"drive.deadband": 0.045, "turn.deadband": 0.2},
        ),
        ({"sim_wheel_deadband": 0.03}, {"wheels.deadband": 0.03, "wheels.half_track": 0.08}),
        ({"sim_slip": 0.13, "sim_bias": 0.06}, {"slip": 0.13, "turn.bias": 0.5}),
    ],
    ids=lambda given: " ".join(given),
)
def test_the_exercise_shows_each_trait_and_no_other(traits, terms):
    rig = learning_rig(OwnSimulator(**{"sim_lag": 0, **traits})).run()
    estimate = rig.learner.policy().estimate
    assert estimate.uncertainty.keys() == {*ALWAYS_TAKEN, *terms}
    for name, truth in (terms | {"turn.dead_time": 0.1, "turn.gain": 0.88}).items():
        found = attrgetter(name)(estimate.model)
        assert found == pytest.approx(truth, rel=0.1)
        assert abs(found - truth) < 4 * estimate.uncertainty[name] + 0.005 * truth
    assert rig.seconds < 60
    assert rig.furthest() < 1.5


def test_friction_is_told_from_a_gain():
    def sticky(_, command):
        return Command(max(command.speed - 0.03, 0), command.turn_rate)

    drive = fit_model([random_drive(speeds=(0, 0.2), obeys=sticky)]).model.drive
    assert (drive.friction, drive.gain) == pytest.approx((0.03, 1), rel=0.05)


def test_more_driving_makes_it_surer():
    short, long = (fit_model([random_drive(steps)]) for steps in (100, 1600))
    assert short.uncertainty["turn.gain"] / long.uncertainty["turn.gain"] == pytest.approx(
        4, rel=0.4
    )


def test_braking_is_relied_on_only_once_it_was_seen():
    never, often = (
        fit_model([random_drive(speeds=speeds, sim_acceleration=1.2)])
        for speeds in ((0.4, 0.4), (0, 0.4))
    )
    assert never.model.drive.acceleration == pytest.approx(1.2, rel=0.2)
    assert never.ramp("drive.braking") < 0.31
    assert 1 < often.ramp("drive.braking") < 1.25


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"steps": 4}, "too little driving"),
        ({"turn": 0}, "no turn was commanded"),
        ({"obeys": lambda k, command: Command(0.12, np.sin(k))}, "does not follow"),
        ({"obeys": lambda k, command: Command(0.12, 0)}, "does not follow"),
    ],
)
def test_the_fit_says_when_it_cannot_tell(how, message):
    with pytest.raises(CannotTellError, match=message):
        fit_model([random_drive(**how)])


def test_the_fit_finds_how_far_ahead_of_the_axle_the_odometry_is():
    drive = random_drive()
    drive.poses[:, 1:3] += 0.05 * np.c_[np.cos(drive.poses[:, 3]), np.sin(drive.poses[:, 3])]
    assert fit_model([drive]).model.overhang == pytest.approx(0.05, abs=0.002)


def test_one_unchanging_turn_is_enough_for_a_first_model():
    robot, poses = SimulatedRobot(resolve(sim_gain=0.6, noise=0)), []
    for _ in range(7):
        poses.append((robot.time, *robot.pose))
        robot.step(Command(0.4, 5.0))
    model = fit_model([Drive(np.array(poses), np.array([[poses[0][0], 0.4, 5.0]]))]).model
    assert (model.turn.gain, model.drive.gain, model.turn.bias) == pytest.approx(
        (0.6, 1, 0), abs=0.02
    )


def test_an_override_during_the_exercise_is_left_out():
    rig = learning_rig(OwnSimulator()).run(12)
    rig.act = lambda command: Command(command.speed, command.turn_rate * 0.4)
    rig.run(3).act = lambda command: command
    estimate = rig.run().learner.policy().estimate
    assert estimate.model.turn.gain == pytest.approx(0.88, abs=0.01)
    assert estimate.uncertainty.keys() == {*ALWAYS_TAKEN, "turn.lag"}
