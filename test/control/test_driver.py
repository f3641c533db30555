"""Learning on a robot that does not wait, with all that can be wrong with it."""

import random
from math import nan

import pytest

from support.rigs import OwnSimulator, learning_rig
from tmpi_control.control.driver import Driver
from tmpi_control.errors import InputError, RunError
from tmpi_control.geometry import STOP, Command, Pose, placed_in
from tmpi_control.safety.room import fit_to_arena
from tmpi_control.settings import resolve


def outcomes(rig):
    return [result.outcome for result in rig.results]


@pytest.mark.parametrize("radius", [0.6, 1.0, 3.0])
@pytest.mark.parametrize(
    "robot",
    [
        {},
        {"sim_delay": 0.6, "sim_lag": 0.3, "sim_bias": 0.1},
        {"sim_gain": -0.8, "sim_yaw_noise": 0.02, "sim_position_noise": 0.005},
    ],
    ids=str,
)
def test_succeeds_from_the_first_episode_on_and_stays_in_the_arena(robot, radius):
    rig = learning_rig(OwnSimulator(**robot), arena_radius=radius, episodes=12).run()
    assert outcomes(rig) == ["success"] * 12
    assert rig.furthest() < radius


@pytest.mark.parametrize("algorithm", ["tmpi", "q_learning"])
@pytest.mark.parametrize("gain", [1.2, -0.6])
def test_a_learner_that_wanders_stays_in_the_arena_too(algorithm, gain):
    robot = OwnSimulator(sim_delay=0.7, sim_lag=0.3, sim_gain=gain)
    rig = learning_rig(robot, algorithm=algorithm, arena_radius=1, episodes=25).run(2000)
    assert rig.loop.done
    assert rig.furthest() < 1


def test_a_small_room_scales_the_task_down_but_a_chosen_speed_is_refused():
    settings = resolve("robot", arena_radius=0.6)
    fitted = fit_to_arena(settings, ())
    assert (fitted.speed < settings.speed, fitted.start_offset < settings.start_offset) == (
        True,
        True,
    )
    assert fit_to_arena(fitted, ("speed",)) == fitted
    with pytest.raises(InputError, match=f"does not fit .* or a speed of {fitted.speed} m/s"):
        fit_to_arena(settings, ("speed",))
    with pytest.raises(InputError, match=r"does not fit in arena_radius 0\.2"):
        fit_to_arena(resolve("robot", arena_radius=0.2), ())


@pytest.mark.parametrize("rate", [10, 15, 20, 50, 200])
@pytest.mark.parametrize("stamped", [True, False])
def test_it_decides_about_ten_times_a_second_at_any_rate_with_jitter(rate, stamped):
    class Counter:
        commands, done, steps = (), False, 0

        def step(self, time, pose):
            self.steps += 1
            return STOP

    loop, jitter = Counter(), random.Random(0)
    driver = Driver(resolve("robot"), loop, halt=pytest.fail)
    for k in range(20 * rate):
        time = (k + jitter.uniform(-0.2, 0.2)) / rate
        driver.on_odometry((1e9 + time) * stamped, 7 + time, Pose(0, 0, 0))
    assert 170 <= loop.steps <= 230


FAULTS = {
    "jump": ("sense", lambda time, pose: (time + 1, placed_in(Pose(5, -3, 1), pose)), "jumped"),
    "gap": ("sense", lambda time, pose: None, "gap"),
    "NaN": ("sense", lambda time, pose: (time + 1, Pose(nan, 0, 0)), "gap"),
    "stuck stamp": ("sense", lambda time, pose: (3.0, pose), "jumped back"),
    "emergency stop": ("act", lambda command: STOP, "does not move"),
    "backup reflex": ("act", lambda command: Command(-0.1, 0), "does not move forward"),
    "spun by teleop": ("act", lambda command: Command(0.12, 3.2), "turns more"),
}


@pytest.mark.parametrize("algorithm", ["tmpi_pooled", "tmpi", "sarsa_lambda"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_broken_episode_is_never_learned_from(algorithm, fault):
    part, broken, reason = FAULTS[fault]
    rig = learning_rig(OwnSimulator(), algorithm=algorithm, episodes=8)
    rig.run(until=lambda: rig.results and rig.episodes.line).run(1)
    before = {name: array.tolist() for name, array in rig.learner.knowledge().items()}
    sound = getattr(rig, part)
    setattr(rig, part, broken)
    rig.run(1.5)
    setattr(rig, part, sound)
    rig.run(0.2)
    assert rig.results[1].outcome == "aborted"
    assert reason in rig.results[1].reason
    assert {name: array.tolist() for name, array in rig.learner.knowledge().items()} == before
    assert rig.run(2000).episodes.progress.learned == 8


def test_a_pause_discards_the_episode_and_holds_the_robot():
    rig = learning_rig(OwnSimulator(), exercise=False).run(2)
    rig.driver.hold("paused")
    rig.run(5)
    assert [(r.outcome, r.reason, r.progress.learned) for r in rig.results] == [
        ("aborted", "paused", 0)
    ]
    assert rig.robot.held == STOP


def test_steering_overridden_within_the_limits_does_not_reach_the_model():
    rig = learning_rig(OwnSimulator(), episodes=8)
    rig.run(until=lambda: len(rig.results) == 4 and rig.episodes.line)
    before = rig.learner.knowledge()["poses"].tolist()
    rig.act = lambda command: Command(command.speed, command.turn_rate + 0.7)
    rig.run(1.5)
    rig.act = lambda command: command
    rig.run(until=lambda: len(rig.results) == 5)
    assert rig.learner.knowledge()["poses"].tolist() == before


def test_the_arena_stays_in_place_when_the_odometry_is_reset():
    rig = learning_rig(OwnSimulator(), arena_radius=1, episodes=20).run(8)
    rig.sense = lambda time, pose: (time + 1, placed_in(Pose(0.8, 0, 2), pose))
    assert rig.run().loop.done
    assert rig.furthest() < 1


def test_a_robot_that_never_moves_is_given_up_on():
    rig = learning_rig(OwnSimulator())
    rig.act = lambda command: STOP
    assert "does not move" in rig.run(60).halts[0]
    assert rig.episodes.progress.learned == 0


def test_a_robot_that_drove_on_through_a_gap_ends_the_run():
    rig = learning_rig(OwnSimulator()).run(2)
    sense, rig.sense, rig.act = rig.sense, lambda time, pose: None, lambda command: Command(0.12, 0)
    rig.run(5).sense = sense
    with pytest.raises(RunError, match="place is unknown"):
        rig.run(1)


def test_even_a_small_reset_within_a_gap_ends_the_run():
    rig = learning_rig(OwnSimulator()).run(3.2)
    rig.sense = lambda time, pose: None
    rig.run(2).sense = lambda time, pose: (time + 1, Pose(0, 0, 0))
    with pytest.raises(RunError, match="place is unknown"):
        rig.run(1)
