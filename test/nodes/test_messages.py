from math import pi

import pytest

from support.messages import path_message
from tmpi_control.errors import InputError

pytestmark = pytest.mark.usefixtures("ros")
BACK = [(0, 0), (-0.5, 0), (-1, 0)]


def read(message, identity_heading=False):
    from tmpi_control.nodes.messages import message_to_path

    path = message_to_path(message, identity_heading=identity_heading)
    return path.backwards.any(), path.final_yaw


def test_unset_orientations_cause_no_turn_and_no_reversing():
    message = path_message(BACK)
    assert (read(message), read(message, identity_heading=True)) == ((False, None), (False, 0))
    for stamped in message.poses:
        stamped.pose.orientation.w = 0.0
    assert read(message, identity_heading=True) == (False, None)


def test_a_planner_may_set_only_the_last_orientation_or_all():
    assert read(path_message([*BACK[:2], (-1, 0, 0.2)])) == (False, pytest.approx(0.2))
    reversing = [(0, y, pi / 2) for y, _ in BACK]
    assert read(path_message(reversing)) == (True, pytest.approx(pi / 2))


def test_the_heading_of_a_waypoint_among_unset_ones_causes_no_reversing():
    through_poses = [*BACK, (-1.5, 0, pi), (-2, 0), (-2.5, 0), (-3, 0, 0.2)]
    assert read(path_message(through_poses)) == (False, pytest.approx(0.2))


def test_poses_in_several_frames_are_refused():
    message = path_message(BACK, "map")
    message.poses[1].header.frame_id = "odom"
    with pytest.raises(InputError, match="several frames: map, odom"):
        read(message)
