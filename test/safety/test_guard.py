from math import inf, nan, pi

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tmpi_control.geometry import STOP, Command
from tmpi_control.safety.guard import Guard
from tmpi_control.safety.obstacles import sees_obstacle
from tmpi_control.settings import resolve

SETTINGS = resolve("robot")
GO = Command(0.1, 0.5)


def driving_guard():
    guard = Guard(SETTINGS)
    guard.start(0)
    guard.saw_odometry(0)
    guard.request(0, GO)
    assert guard.output(0) == GO
    return guard


events = st.tuples(
    st.floats(0, 0.3),
    st.sampled_from(
        ["start", "stop", "all well", "all well", "odometry", "request", "obstacle", "clear"]
    ),
    st.builds(Command, st.floats(), st.floats()),
)


@given(st.lists(events, max_size=60))
def test_whatever_happens_it_moves_only_when_all_is_well_and_within_the_limits(history):
    guard, now, started, obstacle, moving = Guard(SETTINGS), 0, False, False, False
    odometry_at = request_at = -inf
    for wait, event, command in history:
        now += wait
        if event in ("start", "stop"):
            started = event == "start"
            guard.start(now) if started else guard.stop("test")
        if event in ("odometry", "all well"):
            guard.saw_odometry(odometry_at := now)
        if event in ("request", "all well"):
            guard.request(request_at := now, command)
        if event in ("obstacle", "clear"):
            guard.saw_scan(now, obstacle=(obstacle := event == "obstacle"))
        sent = guard.output(now)
        assert sent is not None or not moving
        if moving := sent not in (None, STOP):
            assert started
            assert not obstacle
            assert now - min(odometry_at, request_at) < 0.5
            assert 0 <= sent.speed <= SETTINGS.speed
            assert abs(sent.turn_rate) <= SETTINGS.max_turn_rate


def test_limits_are_enforced():
    guard = driving_guard()
    guard.request(0, Command(9, -9))
    assert guard.output(0) == (SETTINGS.speed, -SETTINGS.max_turn_rate)


def test_zeros_go_on_while_the_link_is_down_and_cease_once_they_must_have_arrived():
    guard = driving_guard()
    assert {guard.output(tenths / 10) for tenths in range(4, 600)} == {STOP}
    sent = []
    for tenths in range(600, 620):
        guard.saw_odometry(tenths / 10)
        guard.request(tenths / 10, GO)
        sent.append(guard.output(tenths / 10))
    assert (sent[0], sent[-1]) == (STOP, None)
    assert "for too long there was no odometry" in guard.hindrance(62)


def test_it_brakes_even_after_being_suspended_for_long():
    guard = driving_guard()
    guard.saw_odometry(30)
    assert guard.output(30) == STOP


def test_its_own_echo_is_not_another_commander():
    guard = driving_guard()
    guard.saw_on_command_topic(0, GO)
    assert guard.output(0) == GO
    guard.saw_on_command_topic(0, Command(0.2, 0))
    assert guard.output(0) == STOP


@pytest.mark.parametrize(("next_request", "later"), [(GO, STOP), (STOP, GO)])
def test_a_zero_from_elsewhere_latches_unless_our_controller_sent_it(next_request, later):
    guard = driving_guard()
    guard.saw_on_command_topic(0, STOP)
    guard.request(0, next_request)
    guard.request(0.1, GO)
    assert guard.output(0.1) == later


def test_a_laser_that_falls_silent_stops_the_robot():
    guard = driving_guard()
    guard.saw_scan(0, obstacle=False)
    guard.saw_odometry(1.1)
    guard.request(1.1, GO)
    assert "no laser scan" in guard.hindrance(1.1)


@pytest.mark.parametrize(
    ("distance", "bearing", "frame", "scan_yaw", "expected"),
    [
        (0.3, 0, "base_scan", None, True),
        (0.6, 0, "base_scan", None, False),
        (0.3, pi, "robot1/base_scan", None, False),
        (0.3, pi / 2, "base_scan", None, False),
        (0.3, -pi / 2, "rplidar_link", pi / 2, True),
        (0.3, 0, "rplidar_link", pi / 2, False),
        (0.3, pi, "rplidar_link", None, True),
        (-inf, 0, "base_scan", None, True),
        *((no_return, 0, "base_scan", None, False) for no_return in (0, nan, inf, 0.05)),
    ],
)
def test_obstacles(distance, bearing, frame, scan_yaw, expected):
    settings = resolve("robot", scan_yaw=scan_yaw)
    assert (
        sees_obstacle(
            settings, [distance], angle_min=bearing, angle_increment=0, range_min=0.1, frame=frame
        )
        is expected
    )
