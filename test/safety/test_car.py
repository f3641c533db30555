"""What the guard lets a car do."""

from math import inf, nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.watched import CLEAR, Watched
from tmpi_control.geometry import STOP, Command, Pose, along_arc
from tmpi_control.settings import resolve

AHEAD, LEFT, RIGHT = Command(0.5, 0), Command(0.5, 0.15), Command(0.5, -0.15)


def on_arc(curvature, way=1.3):
    return complex(*along_arc(Pose(0.0, 0.0, 0.0), way, curvature * way)[:2])


def car(gain=None, may_slow=False):
    """Return a car that stands; with a `gain`, it has shown that, and a delay of 0.1 s."""
    watched = Watched(may_slow, config="f1tenth", speed=1.0, max_delay=0.5, scan_topic="")
    if gain:
        for turn_rate in (0.15, -0.15, 0.1, -0.1):
            watched.moves(0.5, gain * turn_rate, 3, told=(0.5, turn_rate))
        watched.moves(0, 0, 4, told=STOP)
    return watched


@pytest.mark.parametrize(
    ("asked", "passed"),
    [
        ((0, 1), STOP),
        ((2, 0.6), (1, 0.3)),
        ((-2, 0.6), (-1, 0.3)),
        ((0.5, -2), (0.25, -1)),
        ((inf, 0), STOP),
        ((0.5, nan), STOP),
    ],
)
def test_limits_keep_the_curvature_and_there_is_no_turn_on_the_spot(asked, passed):
    assert car().passes(asked) == passed


@given(st.builds(Command, st.floats(), st.floats()))
def test_whatever_is_asked_stays_within_the_limits(command):
    speed, turn_rate = car(may_slow=True).sees_post_at(0.8 + 0.4j).passes(command)
    assert abs(speed) <= 1
    assert abs(turn_rate) <= (1 if speed else 0)


def test_slowing_before_an_obstacle_keeps_the_curvature():
    speed, turn_rate = car(3, may_slow=True).sees_post_at(on_arc(0.9, 1)).passes(LEFT)
    assert 0.15 < speed < 0.4
    assert turn_rate / speed == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("gain", "blocked"), [(1, [0]), (4, [0, 1.2]), (-4, [-1.2, 0]), (None, [-1.2, 0, 1.2])]
)
def test_it_watches_the_arcs_from_straight_to_the_real_curvature(gain, blocked):
    arcs = -1.2, 0, 1.2
    assert [k for k in arcs if car(gain).sees_post_at(on_arc(k)).passes(LEFT) == STOP] == blocked


@pytest.mark.parametrize("direction", [1, -1])
def test_the_steering_may_lag_until_the_car_has_stood_for_a_while(direction):
    left, right = LEFT.scaled(direction), RIGHT.scaled(2 * direction)
    watched = car(3).moves(left.speed, 3 * left.turn_rate, 1, told=left).moves(0, 0, 0.5, STOP)
    assert watched.sees_post_at(on_arc(0.9, direction * 0.9)).allows(right) == [False]
    assert watched.moves(0, 0, 1).allows(right) == [True]


def test_the_front_is_far_from_the_axle_and_the_rear_near():
    # At 0.5 m/s it may need 0.65 * 0.85 + 0.65 ** 2 / 0.5 + 0.1 = 1.5 m.
    assert [car().sees_post_at(x).passes(AHEAD) for x in (1.9, 2.05)] == [STOP, AHEAD]
    back = Command(-0.5, 0)
    assert [car().sees_post_at(x).passes(back) for x in (-1.55, -1.7, 0.5)] == [STOP, back, back]


def test_a_rounded_echo_is_ours_but_another_command_is_not():
    watched = car().sees(CLEAR)
    guard, now = watched.guard, watched.now
    guard.echo_of = lambda command: Command(*np.float32(command).tolist())
    guard.saw_on_command_topic(now, guard.echo_of(watched.passes(LEFT)))
    assert not guard.stop_reason(now)
    guard.saw_on_command_topic(now, RIGHT)
    assert "another node" in guard.stop_reason(now)


@pytest.mark.parametrize("profile", ["f1tenth", "steering_controller"])
@pytest.mark.parametrize("job", ["robot", "follow"])
def test_a_cars_profile_has_an_outline_and_a_walking_pace(profile, job):
    settings = resolve(job, config=profile)
    assert (settings.vehicle, settings.autostart) == ("car", False)
    assert settings.robot_front > settings.robot_rear
    assert settings.speed < 1
