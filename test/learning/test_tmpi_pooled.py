import numpy as np
import pytest

from tmpi_control import evaluate, train
from tmpi_control.analysis.optimum import optimal_steps
from tmpi_control.geometry import Command
from tmpi_control.learning.drives import Drive
from tmpi_control.learning.motion_model import CannotTellError, fit_response
from tmpi_control.learning.registry import make_learner
from tmpi_control.settings import resolve
from tmpi_control.sim.robot import SimulatedRobot


def random_drive(steps=400, obeys=lambda k, turn_rate: turn_rate, amplitude=1.0, **robot_settings):
    robot = SimulatedRobot(resolve("robot", **robot_settings))
    poses, commands = [], []
    for k, turn_rate in enumerate(
        np.random.default_rng(0).uniform(-amplitude, amplitude, steps // 4).repeat(4)
    ):
        poses.append((robot.time, *robot.pose))
        commands.append((robot.time, 0.12, turn_rate))
        robot.step(Command(0.12, obeys(k, turn_rate)))
    return Drive(np.array(poses), np.array(commands))


@pytest.mark.parametrize(
    "trouble",
    [
        {},
        {"sim_yaw_noise": 0.01, "sim_position_noise": 0.003},
        {"obeys": lambda k, u: 2.0 if 100 < k < 125 else u},
    ],
    ids=["clean", "pose noise", "overridden a while"],
)
def test_the_fit_recovers_the_robot(trouble):
    drive = random_drive(sim_delay=0.23, sim_lag=0.15, sim_gain=-0.8, sim_bias=0.06, **trouble)
    response = fit_response([drive]).response
    assert (response.dead_time, response.lag, response.turn_gain) == pytest.approx(
        (0.23, 0.15, -0.8), abs=0.03
    )
    assert response.drift * 0.12 == pytest.approx(0.06, abs=0.015)
    assert response.yaw_noise == pytest.approx(trouble.get("sim_yaw_noise", 0), abs=0.002)


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"steps": 4}, "too little driving"),
        ({"amplitude": 0}, "no turn was commanded"),
        ({"obeys": lambda k, u: np.sin(k)}, "does not follow"),
        ({"obeys": lambda k, u: 0.0}, "does not follow"),
    ],
)
def test_the_fit_says_when_it_cannot_tell(how, message):
    with pytest.raises(CannotTellError, match=message):
        fit_response([random_drive(**how)])


@pytest.mark.parametrize("task", ["distance", "tracking"])
@pytest.mark.parametrize(
    "robot",
    [
        {},
        {"sim_gain": -1},
        {"sim_delay": 0.2},
        {"noise": 0.4, "speed": 0.3},
        {"sim_gain": 0.7, "sim_bias": 0.4},
    ],
    ids=str,
)
def test_is_reliable_after_3_episodes_and_near_the_optimum_after_10(task, robot):
    assert (
        evaluate(train("tmpi_pooled", task=task, episodes=3, **robot).policy).success_rate >= 0.99
    )
    training = train("tmpi_pooled", task=task, episodes=10, **robot)
    assert all(episode.outcome == "success" for episode in training.episodes[1:])
    assert evaluate(training.policy).mean_steps <= 1.025 * optimal_steps(training.policy.settings)


def test_the_fit_finds_how_far_ahead_of_the_axle_the_odometry_is():
    drive = random_drive()
    drive.poses[:, 1:3] += 0.05 * np.c_[np.cos(drive.poses[:, 3]), np.sin(drive.poses[:, 3])]
    assert fit_response([drive]).response.overhang == pytest.approx(0.05, abs=0.002)


def test_one_unchanging_turn_is_enough_for_a_first_model():
    robot, poses = SimulatedRobot(resolve(sim_gain=0.6, noise=0)), []
    for _ in range(7):
        poses.append((robot.time, *robot.pose))
        robot.step(Command(0.4, 5.0))
    response = fit_response([Drive(np.array(poses), np.array([[poses[0][0], 0.4, 5.0]]))]).response
    assert (response.turn_gain, response.speed_gain, response.drift) == pytest.approx(
        (0.6, 1, 0), abs=0.02
    )


def test_it_knows_nothing_before_its_first_episode():
    assert evaluate(make_learner(resolve(algorithm="tmpi_pooled")).policy()).success_rate < 0.1


def test_a_changed_robot_is_learned_afresh():
    train("tmpi_pooled", episodes=20).save("old.npz")
    training = train(resume="old.npz", sim_gain=-1, episodes=6)
    assert training.policy.response.turn_gain == pytest.approx(-1, abs=0.1)
    assert training.episodes[-1].outcome == "success"


def test_the_pool_stays_bounded():
    assert len(train("tmpi_pooled", episodes=120).learner.knowledge()["poses"]) < 1700
