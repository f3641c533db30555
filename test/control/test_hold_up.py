import pytest

from tmpi_control.control.hold_up import HoldUp
from tmpi_control.geometry import Pose


@pytest.mark.parametrize(("creep", "seconds"), [(0.005, 4), (0.06, 0)])
def test_only_getting_on_starts_the_time_anew(creep, seconds):
    hold_up = HoldUp()
    for second in range(4):
        hold_up.seconds(second, Pose(creep * second, 0, 0), is_held=True)
        hold_up.seconds(second + 0.9, Pose(creep * (second + 1), 0, 0), is_held=False)
    assert hold_up.seconds(4, Pose(creep * 4, 0, 0), is_held=True) == seconds


def test_the_way_that_the_robot_needs_to_stop_is_no_getting_on():
    hold_up = HoldUp()
    for time, x, is_held in ((0, 0, True), (0.5, 0.3, True), (1, 0.31, False)):
        hold_up.seconds(time, Pose(x, 0, 0), is_held=is_held)
    assert hold_up.seconds(2, Pose(0.31, 0, 0), is_held=True) == 2
