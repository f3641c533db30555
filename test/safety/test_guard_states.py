"""When the guard holds the robot's topic, when it lets go, and what it tells the other nodes."""

import pytest

from support.watched import Watched, post
from tmpi_control.geometry import STOP, Command, Pose
from tmpi_control.safety.guard import NOT_STARTED, Guard, GuardState
from tmpi_control.settings import resolve

HERE, GO, THEIRS = Pose(0.0, 0.0, 0.0), Command(0.1, 0.0), Command(0.3, 0.2)


def guard_with(autostart=True):
    settings = resolve("robot", autostart=autostart, timeout=0.5, restart_timeout=4)
    return Guard(settings)


def step(guard, now, command=GO):
    guard.saw_odometry(now, 0, HERE)
    guard.request(now, command)
    return guard.output(now)


def idle(guard, is_idle=True):
    guard.is_idle = is_idle


def test_the_state_from_before_the_start_to_after_a_stop():
    guard = guard_with(autostart=False)
    assert step(guard, 10) == STOP
    assert guard.state(10) == GuardState(NOT_STARTED, speed=0.12, awaits_start=True)
    guard.start(10)
    assert guard.output(10) == STOP  # What was asked for before the start is forgotten.
    assert guard.state(10) == GuardState(speed=0.12)
    assert (step(guard, 10), guard.must_yield) == (GO, False)
    assert guard.state(10) == GuardState(speed=0.12, is_driving=True)
    guard.stop("first")
    guard.stop("second")
    assert guard.state(10) == GuardState(
        "stopped: first", speed=0.12, is_driving=True, awaits_start=True, was_stopped=True
    )
    assert guard.stop_reason(11).startswith("stopped: first; no odometry")


def test_after_a_stop_it_sends_zeros_for_a_second_each_time():
    guard = guard_with()
    for now in (10, 20):
        guard.start(now)
        assert step(guard, now) == GO
        guard.stop("test")
        assert [step(guard, now + t) for t in (0, 0.9, 1, 1.1)] == [STOP, STOP, STOP, None]
        assert not guard.is_driving


@pytest.mark.parametrize("silent", ["odometry", "command"])
def test_a_short_outage_passes_and_a_long_one_needs_a_new_start(silent):
    guard = guard_with()
    assert "no odometry" in guard.stop_reason(99)  # The first wait has no limit.
    for now, outage, later in ((100, 4.4, GO), (110, 4.6, STOP)):
        assert step(guard, now) == GO
        for time, expected in ((0.5, GO), (0.6, STOP), (outage, STOP)):
            if silent == "odometry":
                guard.request(now + time, GO)
            else:
                guard.saw_odometry(now + time, 0, HERE)
            assert guard.output(now + time) == expected
        assert guard.stop_reason(now + outage).count(f"no {silent}") == 1
        assert (step(guard, now + outage) or STOP) == later


def test_a_broken_link_stops_the_robot():
    guard = guard_with()
    guard.link_problem = "nobody listens"
    assert (step(guard, 10), guard.stop_reason(10)) == (STOP, "nobody listens")


def test_when_idle_it_brakes_briefly_and_leaves_the_topic_until_the_next_move():
    guard = guard_with()
    assert step(guard, 10) == GO
    idle(guard)
    assert [step(guard, 10 + t) for t in (0, 0.2, 0.25, 0.3)] == [STOP, STOP, STOP, None]
    assert {guard.output(now) for now in range(11, 100)} == {None}  # No outage counts.
    idle(guard, False)
    assert step(guard, 100, STOP) is None
    guard.saw_on_command_topic(100, THEIRS)
    assert step(guard, 100) == GO


def test_a_reversing_robot_is_braked_too():
    guard = guard_with()
    step(guard, 10, Command(-0.1, 0.0))
    idle(guard)
    assert guard.output(10) == STOP


def test_when_idle_it_does_not_brake_against_another_driver():
    guard = guard_with()
    step(guard, 10)
    idle(guard)
    guard.saw_on_command_topic(10, THEIRS)
    assert (guard.output(10), guard.stop_reason(10)) == (None, "")


@pytest.mark.parametrize(("age", "is_ours"), [(0.9, True), (1.1, False)])
def test_an_echo_is_ours_for_a_second(age, is_ours):
    guard = guard_with()
    step(guard, 10)
    step(guard, 10 + age, Command(0.05, 0.0))
    guard.saw_on_command_topic(10 + age, GO)
    assert ("another node" not in guard.stop_reason(10 + age)) == is_ours


@pytest.mark.parametrize(
    ("after", "theirs", "carries_on"),
    [(0.1, STOP, True), (0.1, THEIRS, True), (0.6, STOP, False), (0.6, THEIRS, False)],
)
def test_the_last_command_of_whoever_drove_before_is_no_takeover(after, theirs, carries_on):
    guard = guard_with()
    idle(guard)
    step(guard, 10, STOP)
    idle(guard, False)
    assert (step(guard, 10), step(guard, 10 + after)) == (GO, GO)
    guard.saw_on_command_topic(10 + after, theirs)
    assert (step(guard, 10.05 + after) == GO) == (carries_on and theirs == STOP)
    assert (step(guard, 10.4 + after) == GO) == carries_on


@pytest.mark.parametrize(
    ("may_slow", "distance", "speed"), [(True, 0.38, 0.05), (False, 0.38, 0), (True, 0.2, 0)]
)
def test_it_tells_that_it_slowed_or_stopped_for_an_obstacle(may_slow, distance, speed):
    robot = Watched(may_slow).sees(post(0, distance))
    guard, now = robot.guard, robot.now
    assert robot.passes(GO) == pytest.approx((speed, 0), abs=0.006)
    assert (guard.must_yield, guard.state(now).has_slowed) == (True, speed > 0)
    # The obstacle is still told while the controller waits, but not once it has given up.
    robot.passes(STOP)
    assert (guard.must_yield, bool(guard.state(now).obstacle)) == (False, speed == 0)
    idle(guard)
    robot.passes(STOP)
    assert not guard.state(now).obstacle
