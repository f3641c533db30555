from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.watched import CLEAR, show
from tmpi_control.geometry import STOP, Command, Pose
from tmpi_control.safety.guard import Guard
from tmpi_control.settings import resolve

SETTINGS = resolve("robot")
HERE = Pose(3.0, -2.0, 1.0)
GO = Command(0.1, 0.5)


def driving_guard():
    guard = Guard(SETTINGS)
    guard.start(0)
    guard.saw_odometry(0, 0, HERE)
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
    guard.saw_odometry(-9, 0, HERE)
    for wait, event, command in history:
        now += wait
        if event in ("start", "stop"):
            started = event == "start"
            guard.start(now) if started else guard.stop("test")
        if event in ("odometry", "all well"):
            guard.saw_odometry(odometry_at := now, 0, HERE)
        if event in ("request", "all well"):
            guard.request(request_at := now, command)
        if event in ("obstacle", "clear"):
            obstacle = event == "obstacle"
            show(guard, now, 0 * CLEAR + 0.2 if obstacle else CLEAR)
        sent = guard.output(now)
        assert sent is not None or not moving
        if moving := sent not in (None, STOP):
            assert started
            assert not obstacle or abs(sent.speed) < 0.02 * abs(sent.turn_rate)
            assert now - min(odometry_at, request_at) < 0.5
            assert abs(sent.speed) <= SETTINGS.speed
            assert abs(sent.turn_rate) <= SETTINGS.max_turn_rate


def test_limits_are_enforced():
    guard = driving_guard()
    guard.request(0, Command(9, -9))
    assert guard.output(0) == (SETTINGS.speed, -SETTINGS.max_turn_rate)


def test_the_user_alone_moves_the_ceiling_and_a_lower_one_is_met_by_braking():
    guard, sent = driving_guard(), []
    for tenths, ceiling in enumerate([0.5, 0.5, 0.2, 0.2, *[0.2] * 12], start=1):
        guard.set_speed(ceiling)
        guard.saw_odometry(tenths / 10, 0, HERE)
        guard.request(tenths / 10, Command(3, 0))
        sent.append(guard.output(tenths / 10).speed)
    assert sent[:4] + sent[-2:] == pytest.approx([0.5, 0.5, 0.475, 0.45, 0.2, 0.2])


def test_zeros_go_on_while_the_link_is_down_and_cease_once_they_must_have_arrived():
    guard = driving_guard()
    assert {guard.output(tenths / 10) for tenths in range(4, 600)} == {STOP}
    sent = []
    for tenths in range(600, 620):
        guard.saw_odometry(tenths / 10, 0, HERE)
        guard.request(tenths / 10, GO)
        sent.append(guard.output(tenths / 10))
    assert (sent[0], sent[-1]) == (STOP, None)
    assert "for too long there was no odometry" in guard.stop_reason(62)


def test_it_brakes_even_after_being_suspended_for_long():
    guard = driving_guard()
    guard.saw_odometry(30, 0, HERE)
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
