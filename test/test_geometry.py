from math import pi, sin

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tmpi_control.geometry import (
    Line,
    Pose,
    along_arc,
    placed_in,
    quaternion_of,
    relative_to,
    wrap,
    yaw_of,
)

angles = st.floats(-3.14, 3.14)
poses = st.builds(Pose, st.floats(-1e3, 1e3), st.floats(-1e3, 1e3), angles)


@given(st.floats(-1e3, 1e3))
def test_wrap_keeps_the_direction_and_the_range(angle):
    assert -pi <= wrap(angle) < pi
    assert sin(wrap(angle)) == pytest.approx(sin(angle), abs=1e-9)


def test_wrap_never_returns_plus_pi():
    assert wrap(pi) == -pi
    assert wrap(-pi - 4e-16) < pi


def test_left_of_a_line_is_positive():
    assert Line(0, 0, pi / 2).errors(Pose(-2, 5, pi / 2 + 0.1)) == pytest.approx((2, 0.1))


def test_a_quarter_circle_ends_where_it_should():
    assert along_arc(Pose(0, 0, 0), pi / 2, pi / 2) == pytest.approx((1, 1, pi / 2))


@given(poses, st.floats(0, 5), st.floats(-3, 3))
def test_two_half_arcs_make_the_whole(pose, distance, turn):
    halves = along_arc(along_arc(pose, distance / 2, turn / 2), distance / 2, turn / 2)
    assert relative_to(along_arc(pose, distance, turn), halves) == pytest.approx(
        (0, 0, 0), abs=1e-9
    )


@given(poses, st.floats(-2, 2), angles)
def test_a_line_laid_for_some_errors_has_them(pose, delta, alpha):
    assert Line.seen_from(pose, delta, alpha).errors(pose) == pytest.approx(
        (delta, alpha), abs=1e-9
    )


@given(poses, poses)
def test_placing_undoes_relating(frame, pose):
    assert placed_in(frame, relative_to(frame, pose)) == pytest.approx(pose, abs=1e-9)


@given(angles, st.sampled_from([1, -1, 0.5]))
def test_a_quaternion_of_any_length_gives_its_yaw(yaw, scale):
    z, w = quaternion_of(yaw)
    assert yaw_of(0, 0, scale * z, scale * w) == pytest.approx(yaw, abs=1e-9)
