"""What the guard makes of a robot's answers, on a robot whose traits it is not told."""

import pytest

from plant.rolling_robot import RollingRobot, Traits
from tmpi_control.geometry import Command, Pose
from tmpi_control.safety.collision_monitor import CollisionMonitor
from tmpi_control.settings import resolve


class Observed:
    def __init__(self, **traits):
        self.robot = RollingRobot(Traits(**traits))
        self.monitor = CollisionMonitor(resolve("follow", speed=1.5, max_turn_rate=2))
        self.response = self.monitor.response
        self.told(0, 0, 1.5)

    def told(self, speed, turn_rate, seconds, obeys=True):
        for _ in range(round(seconds / 0.05)):
            time = 1 + self.robot.time
            self.monitor.add_pose(time, time, Pose(*self.robot.odometry()))
            self.monitor.add_command(Command(speed, turn_rate))
            self.robot.command(speed * obeys, turn_rate * obeys)
            self.robot.run(0.05)
        return self


@pytest.mark.parametrize("noise", [(0, 0), (0.002, 0.004)])
@pytest.mark.parametrize("command", [(0.5, 0), (-0.5, 0), (0, 1)])
@pytest.mark.parametrize("delay", [0.05, 0.4, 1.4])
def test_a_start_bounds_the_delay(delay, command, noise):
    robot = Observed(delay=delay, noise=noise, acceleration=2)
    assert robot.response.delay == 1
    assert delay <= robot.told(*command, 3).response.delay < delay + 0.25


def test_a_start_that_comes_to_nothing_leaves_the_delay():
    robot = Observed().told(0.5, 0, 1).told(0, 0, 2)
    delay = robot.response.delay
    assert robot.told(0.02, 0, 0.4).told(0, 0, 3).response.delay == delay < 0.4


@pytest.mark.parametrize("noise", [(0, 0), (0.002, 0.004)])
@pytest.mark.parametrize("braking", [0.25, 0.6, 2.5])
def test_no_more_braking_is_relied_on_than_was_seen(braking, noise):
    robot = Observed(braking=braking, acceleration=3, noise=noise).told(1.2, 0, 3)
    assert robot.response.braking[0] == 0.25
    assert max(0.6 * braking, 0.25) <= robot.told(0.2, 0, 2).response.braking[0] <= braking


@pytest.mark.parametrize(("speed", "is_kept"), [(0.1, True), (0, False), (-0.1, False)])
def test_braking_must_be_seen_anew_after_standing_and_in_reverse(speed, is_kept):
    robot = Observed().told(1, 0, 2).told(0.2, 0, 1).told(speed, 0, 1.2)
    assert (robot.response.braking[0] > 0.25) == is_kept


def test_a_halt_that_nobody_asked_for_is_no_braking():
    robot = Observed().told(1, 0, 3).told(1, 0, 2, obeys=False)
    assert robot.response.braking[0] == 0.25


def test_braking_is_no_longer_relied_on_once_less_is_seen():
    robot = Observed().told(1.5, 0, 3).told(0.5, 0, 1).told(1.5, 0, 2)
    assert robot.response.braking[0] > 1.5
    robot.robot.traits.braking = 0.4
    assert robot.told(0, 0, 1.2).response.braking[0] <= 0.4


@pytest.mark.parametrize(
    ("gain", "least", "most"), [(0.5, 1, 1), (-1, -1.5, -1), (1.3, 1.3, 1.9), (2, 2, 2.9)]
)
def test_the_turn_gain_is_bounded_on_its_own_side(gain, least, most):
    robot = Observed(turn_gain=gain, bias=0.1)
    assert robot.response.turn_gains == [-1.5, 1.5]
    [bound] = robot.told(0.3, 0, 1).told(0.3, 0.5, 2).told(0.3, -0.3, 2).response.turn_gains
    assert least <= bound <= most


def test_the_point_that_the_robot_turns_about_is_found():
    assert Observed(overhang=0.4).told(0, 1, 5).response.overhang == pytest.approx(0.4, abs=0.05)
    assert Observed().told(0.5, 1, 5).response.overhang == 0


def test_noise_is_no_motion():
    assert Observed(noise=(0.02, 0.02)).told(0, 0, 5).response.rates == (0, 0)


def test_a_slow_turn_is_told_from_noise_over_a_longer_time():
    rates = Observed(noise=(0.002, 0.004)).told(0, 0.12, 3).response.rates
    assert rates == pytest.approx((0, 0.12), abs=0.08)
